import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, revise } from "@planmesh/app/build";
import { copyRepository, freeFolder, keepApart } from "@planmesh/app/folders";
import { graphOf } from "@planmesh/app/look";
import { InputError } from "@planmesh/contracts";
import { PACKAGE_ROOT } from "@planmesh/host/request";
import { z } from "zod";
import type { Context } from "../context.ts";
import { showOutcome } from "../display/outcome.ts";
import { EXIT } from "../exit.ts";

const DEMOS = join(PACKAGE_ROOT, "examples", "demos");

const Demo = z.object({
  default: z.boolean().default(false),
  /** What to build. A demo that has none changes its `repository`. */
  request: z.string().optional(),
  target: z.string().optional(),
  /** A folder of files to start from, relative to the demo's. */
  repository: z.string().optional(),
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
  const { name, request, repository = "", target, answers, changes, replies } = choose(wanted);
  const { options: flags, environment, output } = given;
  const asked = [...(request ? [request] : []), ...changes.map((text) => ({ change: { text } }))];
  const folder = flags.C === undefined ? freeFolder(given.cwd, name, asked) : given.folder;
  const recorded = {
    PLANMESH_RECORD: undefined,
    PLANMESH_REPLAY: flags.replay ? environment.PLANMESH_REPLAY : join(DEMOS, name, replies),
  };
  const context: Context = {
    ...given,
    folder,
    options: { ...flags, C: folder, target, yes: !answers },
    trusted: !flags.live && !flags.replay,
    ask: async (view) => (view.proposal ? { approved: true } : { answers: answers?.shift() ?? [] }),
    environment: flags.live ? environment : { ...environment, ...recorded },
  };
  if (!flags.live)
    output.note("The model's replies in this demo are a recording. The services, the sandbox and the tests all run.");

  let status: number = EXIT.done;
  let made: string[] | undefined;
  if (request) {
    output.note("", [["bold", "The requirement"]], request.trim(), "");
    await keepApart(folder);
    status = showOutcome(context, await build(context, request));
    made = status === EXIT.done ? (await graphOf(context)).graph.changes : [];
  } else {
    made = changes.slice(0, await copyRepository(join(DEMOS, name, repository), folder));
    output.note(`${folder} is a git repository that Planmesh did not build.`);
    if (made.length === changes.length) output.note("The demo's changes are in it already.");
  }
  for (const text of changes.filter((change) => !made?.includes(change))) {
    if (status !== EXIT.done) break;
    output.note("", [["bold", "A change"]], text, "");
    status = showOutcome(
      context,
      await revise({ ...context, options: { ...context.options, yes: true } }, { change: { text } }),
    );
  }
  return status;
}
