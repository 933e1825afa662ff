import { cpSync } from "node:fs";
import { afterAll, expect, onTestFinished } from "vitest";
import { planmesh, removeTemporaryFolders, startPlanmesh, temporaryFolder } from "./cli.ts";
import { type Shape, tallyProject } from "./projects.ts";
import { type Call, type ScriptedReply, startScriptedModel } from "./scripted-model.ts";

afterAll(removeTemporaryFolders);

type Project = ReturnType<typeof tallyProject>;

/** Answers some calls in its own way. Where it gives nothing, the project's right reply is sent. */
export type Script = (call: Call, project: Project) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>;

export interface Bench extends Shape {
  script?: Script;
  /** The folder starts empty, with a hand-written graph (the default), or as a copy of another. */
  from?: "nothing" | "graph" | { copy: string };
  environment?: Record<string, string>;
}

/** A folder, a scripted model and the built command, for one test. */
export async function workbench({ script, from = "graph", environment, ...shape }: Bench) {
  const project = tallyProject(shape);
  const model = await startScriptedModel(async (call) => (await script?.(call, project)) ?? project.reply(call));
  onTestFinished(() => model.close());
  const folder = temporaryFolder(from === "graph" ? { "planmesh.yaml": project.yaml } : {});
  if (typeof from === "object") cpSync(from.copy, folder, { recursive: true });
  const invocation = { cwd: folder, environment: { ...model.environment, ...environment } };

  /** Runs a command that must end with `status`. `calls` are those that it made, as "task component". */
  async function expectStatus(status: number, ...words: string[]) {
    const before = model.calls.length;
    const result = await planmesh(words, invocation);
    expect(result.status, result.text).toBe(status);
    const calls = model.calls.slice(before).map(({ task, component }) => `${task} ${component ?? ""}`.trim());
    return { ...result, calls: calls.sort() };
  }
  return {
    project,
    model,
    folder,
    expectStatus,
    run: (...words: string[]) => expectStatus(0, ...words),
    start: (...words: string[]) => startPlanmesh(words, invocation),
    prompts: (task: string, component?: string) =>
      model.calls.filter((call) => call.task === task && call.component === component).map(({ prompt }) => prompt),
  };
}

/** A built project, for tests to copy. */
export async function builtProject(shape: Shape) {
  const project = tallyProject(shape);
  const model = await startScriptedModel(project.reply);
  const folder = temporaryFolder({ "planmesh.yaml": `# The plan, by hand.\n${project.yaml}` });
  const { status, text } = await planmesh(["build"], { cwd: folder, environment: model.environment });
  await model.close();
  expect(status, text).toBe(0);
  return folder;
}

export function is(call: Call, task: string, component?: string, round?: number) {
  return call.task === task && call.component === component && (round === undefined || call.round === round);
}

export function blame(blamed: string, diagnosis: string, component: string | null = null) {
  return JSON.stringify({ blame: blamed, component, diagnosis });
}

/** A promise, and the function that resolves it. */
export function signal() {
  let give = () => {};
  const given = new Promise<undefined>((resolve) => {
    give = () => resolve(undefined);
  });
  return { given, give };
}
