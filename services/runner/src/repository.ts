import type { TaskContext } from "@planmesh/bus";
import { type CodeMap, importsOf, readCodeMap } from "@planmesh/code-map";
import {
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
import { type Checkout, findSetup, InstallFailure } from "@planmesh/ecosystems";
import { pick } from "@planmesh/graph";
import type { Sandbox } from "@planmesh/sandbox";
import { type Baseline, type Edits, lookUpDocs, proveChange, steady } from "@planmesh/verify";
import { openWorkspace, partsOf } from "./workspace.ts";

const OUTPUT_CHARACTERS = 6_000;

export interface RunnerContext extends TaskContext {
  sandbox: Sandbox;
  cacheFolder: string;
}

export async function checkOut(context: RunnerContext, tree: Tree, edits: Overlay = {}): Promise<Checkout> {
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

export async function store({ bus, task }: RunnerContext, content: string | Uint8Array): Promise<string> {
  return (await bus.files.write(task.run, new Map([["file", content]]))).file as string;
}

export async function storeScreenshot(context: RunnerContext, png?: Uint8Array): Promise<string | undefined> {
  return png && store(context, png);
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

export async function prove(input: ProveTask, context: RunnerContext): Promise<TaskResult> {
  const { bus, task } = context;
  const [checkout, code, tests, before] = await Promise.all([
    checkOut(context, { base: input.base, overlay: {} }, { ...input.code, ...input.tests }),
    readEdits(context, input.code),
    readEdits(context, input.tests),
    bus.files.read(task.run, input.baseline),
  ]);
  const change = { ...input, code, tests, baseline: JSON.parse(Buffer.from(before).toString()) as Baseline };
  const proved = await proveChange(
    findSetup(checkout.files, input.commands),
    { ...checkout, needs: input.needs },
    change,
  );
  const proof = { ...proved, screenshot: await storeScreenshot(context, proved.screenshot) };
  const derived = await bus.files.write(task.run, proof.derived);
  if (!input.findImports || proof.outcome !== "passed") return { kind: "prove", ...proof, derived };
  const map = await mapOf(context, { base: input.base, overlay: { ...input.code, ...derived } });
  const imports = Object.fromEntries(Object.keys(input.code).map((path) => [path, importsOf(map, path)]));
  const written = map.files.filter(({ path }) => Object.hasOwn(input.code, path));
  const declares = Object.fromEntries(
    written.map(({ path, declarations = [] }) => [path, declarations.map(({ name }) => name)]),
  );
  return { kind: "prove", ...proof, derived, imports, declares };
}

export async function lookUp(
  { tree, commands, needs, project, request }: LookUpTask,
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
    const { stdout, stderr, exitCode, stoppedBy } = await setup.runCommand({ ...checkout, needs }, request.command);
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
