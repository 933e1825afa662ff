import type { FinalResult, FinalTask, Project, TestResult } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { textOf, toolsOf, type Workspace } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";
import { untestedExamples } from "@planmesh/text";
import { cleanStart } from "./clean-start.ts";
import { describeFailures, summarise, tidyResult } from "./failure-text.ts";
import { unrunnable, visitBuiltPage } from "./page.ts";
import { acceptanceTests, type Expectations, judge } from "./verdict.ts";
import { workspaceOf } from "./workspace.ts";

const BASE_TIME_MS = 120_000;
const TIME_PER_FILE_MS = 30_000;
const PAGE_SLOWDOWN = 3;
const LISTED_FAILURES = 50;

function testFiles({ project, files }: Workspace, { frozen, acceptance }: Expectations): string[] {
  const profile = profileOf(project.target);
  const inProject = (path: string): boolean => profile.sourceFolders.some((folder) => path.startsWith(`${folder}/`));
  const isRun = (path: string): boolean =>
    Object.hasOwn(frozen, path) || acceptance.includes(path) || (profile.isTest(path) && inProject(path));
  return [...files.keys()].filter(isRun).sort();
}

/** The whole project from a clean tree: its types, every test in one run, its page, and a clean start. */
export async function verifyProject(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  { frozen, acceptance, examples = [], lenient }: Expectations & Pick<FinalTask, "examples" | "lenient">,
  signal?: AbortSignal,
): Promise<Omit<FinalResult, "kind" | "screenshot"> & { screenshot?: Uint8Array | undefined }> {
  const workspace = workspaceOf(sandbox, project, files, signal);
  const tools = await toolsOf(project.target);
  const accepting = acceptanceTests(workspace, acceptance);
  const all = testFiles(workspace, { frozen, acceptance: accepting });
  if (all.length === 0)
    return { passed: false, testsPassed: 0, failures: [], account: "The project has no test file." };

  const unrun = await unrunnable(workspace, all);
  const paths = all.filter((path) => !unrun.has(path));
  const expectations = {
    frozen: Object.fromEntries(Object.entries(frozen).filter(([path]) => !unrun.has(path))),
    acceptance: accepting.filter((path) => !unrun.has(path)),
  };
  const timeMs = (BASE_TIME_MS + TIME_PER_FILE_MS * paths.length) * (project.page ? PAGE_SLOWDOWN : 1);
  const [typeErrors, run, visit, started] = await Promise.all([
    tools.checkTypes(workspace, timeMs),
    paths.length > 0 ? tools.runTests(workspace, paths, timeMs) : undefined,
    visitBuiltPage(tools, workspace),
    cleanStart(workspace),
  ]);
  const verdict: ReturnType<typeof judge> = run ? judge(run, expectations) : { faults: [], failures: [] };
  const start = lenient ? {} : started;
  const warnings = lenient ? Object.values(started) : [];
  if (start.install) verdict.faults.push(start.install, "Correct the project's manifest, and build again.");
  const ofRoot = [visit.reasons.join("\n"), start.entry].flatMap((message) =>
    message ? [{ path: project.rootModule ?? "", message }] : [],
  );
  const unchecked = [...visit.unchecked, ...unrun.values(), ...(start.unchecked ? [start.unchecked] : [])];
  const untested = untestedExamples(
    examples,
    all.map((path) => textOf(files, path) ?? ""),
  );
  const failures: TestResult[] = [
    ...[...typeErrors, ...ofRoot].map(({ path, message }) => ({
      file: path,
      name: "(static check)",
      status: "failed" as const,
      message,
    })),
    ...verdict.failures,
  ];
  return {
    passed: verdict.faults.length + failures.length === 0,
    testsPassed: run?.tests.filter((test) => test.status === "passed").length ?? 0,
    failures: failures.slice(0, LISTED_FAILURES).map(tidyResult),
    account: summarise([...verdict.faults, ...describeFailures(failures, tools.familyOf)]),
    ...(unchecked.length > 0 && { unchecked }),
    ...(warnings.length > 0 && { warnings }),
    ...(untested.length > 0 && { untested }),
    ...(visit.screenshot && { screenshot: visit.screenshot }),
  };
}
