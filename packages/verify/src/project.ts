import type { FinalResult, Project, TestResult } from "@planmesh/contracts";
import type { Files, Sandbox } from "@planmesh/sandbox";
import { toolsOf, type Workspace } from "@planmesh/target-tools";
import { profileOf } from "@planmesh/targets";
import { describeFailures, summarise, tidyResult } from "./failure-text.ts";
import { unrunnable, visitBuiltPage } from "./page.ts";
import { acceptanceTests, type Expectations, judge } from "./verdict.ts";
import { workspaceOf } from "./workspace.ts";

const BASE_TIME_MS = 120_000;
const TIME_PER_FILE_MS = 30_000;
const LISTED_FAILURES = 50;

function testFiles({ project, files }: Workspace, { frozen, acceptance }: Expectations): string[] {
  const profile = profileOf(project.target);
  const inProject = (path: string): boolean => profile.sourceFolders.some((folder) => path.startsWith(`${folder}/`));
  const isRun = (path: string): boolean =>
    Object.hasOwn(frozen, path) || acceptance.includes(path) || (profile.isTest(path) && inProject(path));
  return [...files.keys()].filter(isRun).sort();
}

/** The whole project from a clean tree: its types, every test in one run, and its page. */
export async function verifyProject(
  sandbox: Sandbox,
  project: Project,
  files: Files,
  { frozen, acceptance }: Expectations,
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
  const timeMs = BASE_TIME_MS + TIME_PER_FILE_MS * paths.length;
  const [typeErrors, run, visit] = await Promise.all([
    tools.checkTypes(workspace, timeMs),
    paths.length > 0 ? tools.runTests(workspace, paths, timeMs) : undefined,
    visitBuiltPage(tools, workspace),
  ]);
  const verdict = run ? judge(run, expectations) : { faults: [], failures: [] };
  const ofPage =
    visit.reasons.length > 0 ? [{ path: project.rootModule ?? "", message: visit.reasons.join("\n") }] : [];
  const unchecked = [...visit.unchecked, ...unrun.values()];
  const failures: TestResult[] = [
    ...[...typeErrors, ...ofPage].map(({ path, message }) => ({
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
    ...(visit.screenshot && { screenshot: visit.screenshot }),
  };
}
