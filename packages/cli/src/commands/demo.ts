import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { hasProject, Journal, readGraph } from "@planmesh/repository";
import { z } from "zod";
import { freeFolder } from "../building/request.ts";
import { type Context, PACKAGE_ROOT } from "../context.ts";
import { EXIT } from "../exit.ts";
import { buildRequirement, revise } from "./build.ts";

const DEMOS = join(PACKAGE_ROOT, "examples", "demos");

const Demo = z.object({
  default: z.boolean().default(false),
  request: z.string(),
  target: z.string(),
  /** The user's answers, a list for each round of questions. Without any, the planner assumes. */
  answers: z.array(z.array(z.string())).optional(),
  changes: z.array(z.string()).default([]),
  /** The recordings' folder, relative to the demo's. */
  replies: z.string().default("replies"),
});

function choose(name: string | undefined): z.infer<typeof Demo> & { name: string } {
  const demos = readdirSync(DEMOS, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => ({
      name: entry.name,
      ...Demo.parse(JSON.parse(readFileSync(join(DEMOS, entry.name, "demo.json"), "utf8"))),
    }));
  const chosen = demos.find((it) => (name === undefined ? it.default : it.name === name));
  if (!chosen)
    throw new InputError(`There is no demo "${name}". Choose one of: ${demos.map((it) => it.name).join(", ")}.`);
  return chosen;
}

export async function demo(given: Context, [wanted]: string[]): Promise<number> {
  const { name, request, target, answers, changes, replies } = choose(wanted);
  const { flags, environment, output } = given;
  const asked = [request, ...changes.map((text) => ({ change: { text } }))].map(fingerprint);
  const isOurs = (folder: string): boolean => asked.includes(new Journal(folder).last()?.asked ?? "");
  const recorded = {
    PLANMESH_RECORD: undefined,
    PLANMESH_REPLAY: flags.replay ? environment.PLANMESH_REPLAY : join(DEMOS, name, replies),
  };
  const context: Context = {
    ...given,
    folder: flags.C === undefined ? freeFolder(given.cwd, name, isOurs) : given.folder,
    flags: { ...flags, target, yes: !answers },
    environment: flags.live ? environment : { ...environment, ...recorded },
  };
  if (!flags.live)
    output.tell("The model's replies in this demo are a recording. The services, the sandbox and the tests all run.");
  output.tell("", [["bold", "The requirement"]], request.trim(), "");

  let status = await buildRequirement(context, request, answers);
  const made = hasProject(context.folder) ? (await readGraph(context.folder)).graph.changes : [];
  for (const text of changes.filter((change) => !made.includes(change))) {
    if (status !== EXIT.done) break;
    output.tell("", [["bold", "A change"]], text, "");
    status = await revise({ ...context, flags: { ...context.flags, yes: true } }, { change: { text } });
  }
  return status;
}
