import type { Service, ServiceOptions } from "@planmesh/bus";
import { type DecomposeTask, Decomposition, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import { profileOf } from "@planmesh/targets";
import {
  type Assignment,
  CONTRACT_ADVICE,
  componentSections,
  readPlan,
  refusalSections,
  samplesSection,
  startModelWorker,
} from "@planmesh/worker";
import DECOMPOSE from "./decompose.md?raw";

/** The orchestrator validates the step against the graph as it then stands, and sends a refusal back here. */
async function decompose(input: DecomposeTask, assignment: Assignment): Promise<TaskResult> {
  const plan = await readPlan(assignment, input.plan);
  const neighbours = input.neighbours.map(
    ({ id, files, purpose, interface: declared }) => `### ${id} (${files[0]}): ${purpose}\n${declared.trimEnd()}`,
  );
  const decomposition = await assignment.ask({
    instructions: [DECOMPOSE, CONTRACT_ADVICE, profileOf(plan.target).guides.planning].join("\n"),
    sections: [
      ...(await componentSections(assignment, plan, input, { reach: "wide" })),
      { title: "Other existing components", text: neighbours.join("\n\n"), expendable: 4 },
      await samplesSection(assignment, "The user's own tests; what they import must exist", input.acceptance, 4_000),
      { title: "Depth", text: input.childrenMaySplit ? "" : "This is the last level: no child can be split." },
      ...refusalSections(input.refusal),
    ],
    format: jsonReply(Decomposition),
  });
  return { kind: "decompose", decomposition };
}

export function startGraphBuilder(options: ServiceOptions): Promise<Service> {
  return startModelWorker("graph-builder", options, decompose);
}
