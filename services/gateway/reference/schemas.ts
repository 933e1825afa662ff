import {
  Component,
  DeadLetter,
  Hash,
  Id,
  Manifest,
  Plan,
  Project,
  ProjectPath,
  Proposal,
  Question,
  RunEvent,
  RunId,
  RunLimits,
  RunResult,
  RunSummary,
  Spending,
  TaskKind,
  TestResult,
} from "@planmesh/contracts";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Shapes that several messages hold. Each is written once and referred to by its name. */
const SHARED = {
  Component,
  DeadLetter,
  Hash,
  Id,
  Manifest,
  Plan,
  Project,
  ProjectPath,
  Proposal,
  Question,
  RunEvent,
  RunId,
  RunLimits,
  RunResult,
  RunSummary,
  Spending,
  TaskKind,
  TestResult,
};

/** Collects the `components.schemas` of a document. They describe what a sender must give. */
export class Schemas {
  private readonly registry = z.registry<{ id: string }>();

  constructor() {
    for (const [name, schema] of Object.entries(SHARED)) this.refer(name, schema);
  }

  /** A schema that already has a name keeps it. */
  refer(name: string, schema: z.ZodType): { $ref: string } {
    if (!this.registry.has(schema)) this.registry.add(schema, { id: name.charAt(0).toUpperCase() + name.slice(1) });
    return { $ref: `#/components/schemas/${this.registry.get(schema)?.id}` };
  }

  render(target: "draft-2020-12" | "draft-07"): Record<string, JsonSchema> {
    const uri = (id: string): string => `#/components/schemas/${id}`;
    const { schemas } = z.toJSONSchema(this.registry, { io: "input", target, uri });
    return Object.fromEntries(Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [name, schema]));
  }
}
