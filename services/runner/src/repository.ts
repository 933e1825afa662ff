import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { TaskContext } from "@planmesh/bus";
import { type CodeMap, importsOf, readCodeMap } from "@planmesh/code-map";
import {
  type BaselineTask,
  GRAPH_FILE,
  LOCK_FILE,
  type LookUpTask,
  type Manifest,
  type Overlay,
  type ProveTask,
  type SurveyTask,
  type TaskResult,
  type Tree,
} from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type Checkout, findSetup, InstallFailure } from "@planmesh/ecosystems";
import { pick } from "@planmesh/graph";
import type { Sandbox } from "@planmesh/sandbox";
import { type Baseline, type Edits, lookUpDocs, proveChange, runBaseline, steady } from "@planmesh/verify";
import writeFileAtomic from "write-file-atomic";
import { openWorkspace, partsOf } from "./workspace.ts";

const OUTPUT_CHARACTERS = 6_000;

export interface RunnerContext extends TaskContext {
  sandbox: Sandbox;
  cacheFolder: string;
}

async function checkOut(context: RunnerContext, tree: Tree, edits: Overlay = {}): Promise<Checkout> {
  return { signal: context.signal, ...(await openWorkspace(context, tree, { edits })) };
}

/** Of the bulk of data, a map lists only documents, pages, and one file of each folder. It leaves out Planmesh's own files. */
function mapped(manifest: Manifest): Manifest {
  const { bulk, rest: all } = partsOf(manifest);
  const { [GRAPH_FILE]: _graph, [LOCK_FILE]: _lock, ...rest } = all;
  const samples = new Map(bulk.map((path) => [path.slice(0, path.lastIndexOf("/")), path]));
  const written = bulk.filter((path) => /(^|\/)docs?\/|\.(md|rst|html|s?css|sql)$/.test(path));
  return { ...rest, ...pick(manifest, [...samples.values(), ...written]) };
}

async function store({ bus, task }: RunnerContext, text: string): Promise<string> {
  return (await bus.files.write(task.run, new Map([["file", text]]))).file as string;
}

async function readEdits({ bus, task }: RunnerContext, overlay: Overlay): Promise<Edits> {
  const written = await bus.files.readAll(task.run, await bus.files.readTree(task.run, { overlay }));
  return new Map(Object.keys(overlay).map((path) => [path, written.get(path) ?? null]));
}

async function mapOf({ bus, task, cacheFolder }: RunnerContext, tree: Tree): Promise<CodeMap> {
  const manifest = mapped(await bus.files.readTree(task.run, tree));
  const read = (paths: string[]): Promise<Map<string, Uint8Array>> =>
    bus.files.readAll(task.run, pick(manifest, paths));
  return readCodeMap({ manifest, read, cacheFolder });
}

export async function survey({ base, commands }: SurveyTask, context: RunnerContext): Promise<TaskResult> {
  const tree = { base, overlay: {} };
  const checkout = await checkOut(context, tree);
  const setup = findSetup(checkout.files, commands);
  const [map, problems] = await Promise.all([mapOf(context, tree), setup.missingTools(checkout)]);
  const stored = await store(context, JSON.stringify(map));
  return { kind: "survey", map: stored, ecosystem: setup.ecosystem, commands: setup.commands, problems };
}

/** A tree's results are kept for the day, since tools and dates change under them, and for this build of Planmesh. */
export async function baseline({ base, commands }: BaselineTask, context: RunnerContext): Promise<TaskResult> {
  const day = new Date().toISOString().slice(0, 10);
  const builtAt = (await stat(import.meta.filename)).mtimeMs;
  const path = join(
    context.cacheFolder,
    "baselines",
    fingerprint([base, commands, context.sandbox.kind, day, builtAt]),
  );
  let text = await readFile(path, "utf8").catch(() => undefined);
  if (text === undefined) {
    const checkout = await checkOut(context, { base, overlay: {} });
    const ran = await runBaseline(findSetup(checkout.files, commands), checkout);
    if ("problem" in ran) return { kind: "baseline", results: base, passed: 0, failed: 0, problems: [ran.problem] };
    text = JSON.stringify(ran);
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  }
  const { tests = [] } = (JSON.parse(text) as Baseline).suite ?? {};
  const count = (status: string): number => tests.filter((test) => test.status === status).length;
  return {
    kind: "baseline",
    results: await store(context, text),
    passed: count("passed"),
    failed: count("failed"),
    problems: [],
  };
}

export async function prove(input: ProveTask, context: RunnerContext): Promise<TaskResult> {
  const { bus, task } = context;
  const [checkout, code, tests, before] = await Promise.all([
    checkOut(context, { base: input.base, overlay: {} }, { ...input.code, ...input.tests }),
    readEdits(context, input.code),
    readEdits(context, input.tests),
    bus.files.read(task.run, input.baseline),
  ]);
  const change = { ...input, code, tests, baseline: JSON.parse(Buffer.from(before).toString()) as Baseline };
  const proof = await proveChange(findSetup(checkout.files, input.commands), checkout, change);
  const derived = await bus.files.write(task.run, proof.derived);
  if (!input.findImports || proof.outcome !== "passed") return { kind: "prove", ...proof, derived };
  const map = await mapOf(context, { base: input.base, overlay: { ...input.code, ...derived } });
  const imports = Object.fromEntries(Object.keys(input.code).map((path) => [path, importsOf(map, path)]));
  return { kind: "prove", ...proof, derived, imports };
}

export async function lookUp(
  { tree, commands, project, request }: LookUpTask,
  context: RunnerContext,
): Promise<TaskResult> {
  const checkout = await checkOut(context, tree);
  const setup = findSetup(checkout.files, commands);
  async function answer(): Promise<string> {
    if (request.verb === "docs") {
      const docs = project
        ? lookUpDocs(checkout.sandbox, project, checkout.files, request.about, context.signal)
        : setup.docs(checkout, request.about);
      return (await docs) || "The installed packages say nothing of that.";
    }
    const { stdout, stderr, exitCode, stoppedBy } = await setup.runCommand(checkout, request.command);
    return steady(
      `${stdout}${stderr}\n${stoppedBy ? `It ran out of ${stoppedBy}.` : `Exit status ${exitCode}.`}`,
    ).trim();
  }
  const whole = await answer().catch((error: unknown) => {
    if (!(error instanceof InstallFailure)) throw error;
    return `The project does not install: ${error.message}`;
  });
  const half = OUTPUT_CHARACTERS / 2;
  const output = whole.length > OUTPUT_CHARACTERS ? `${whole.slice(0, half)}\n[… cut …]\n${whole.slice(-half)}` : whole;
  return { kind: "look-up", output };
}
