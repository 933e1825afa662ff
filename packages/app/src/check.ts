import { availableParallelism } from "node:os";
import type { Commands, Component, Suite } from "@planmesh/contracts";
import { type Assessed, acceptanceTests, projectOf, underTest } from "@planmesh/graph";
import { withSandbox } from "@planmesh/host/sandbox";
import { allFiles, type WorkingCopy } from "@planmesh/repository";
import type { Sandbox } from "@planmesh/sandbox";
import { verifyComponent, verifyProject } from "@planmesh/verify";
import pLimit from "p-limit";
import { givenCommands, plainRepository, withProject } from "./project.ts";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

export interface Findings {
  problems: string[];
  warnings: string[];
  testsPassed: number;
  /** What could not be run here, and why. */
  unchecked?: string[] | undefined;
}

type Checked = Findings & { name: string; passed: boolean; behind: string[]; commands?: Commands };

async function examine(
  { graph, snapshot, assessment }: WorkingCopy,
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<Findings> {
  const [project, files] = [projectOf(graph), await allFiles(snapshot)];
  const lookUp = (id: string): Component | undefined => graph.components[id];
  const findings: Findings = { problems: [], warnings: [], testsPassed: 0 };
  const frozen: Record<string, Suite["names"]> = {};
  await pLimit(availableParallelism()).map(assessment.components, async ([id, { suite, code }]: [string, Assessed]) => {
    const subject = { ...underTest(id, graph, lookUp, assessment.shared), keep: [], acceptance: [] };
    // Frozen tests run once, below, with all the others. Edited ones must first show again that they count.
    const tests = suite ? undefined : subject.tests;
    // With no edges to find unused, a person's code gets warnings only for imports that the graph lacks.
    const byPerson = code?.author === "person";
    const edges = byPerson ? {} : subject.edges;
    const result = await verifyComponent(sandbox, project, files, { ...subject, tests, byPerson, edges }, signal);
    if (result.outcome !== "passed") findings.problems.push(`${id}: ${result.account}`);
    for (const warning of result.warnings) {
      const isStrayImport = byPerson && !result.typeWarnings?.includes(warning);
      findings[isStrayImport ? "problems" : "warnings"].push(`${id}: ${warning}`);
    }
    const names = (suite ?? result.suite)?.names;
    if (subject.tests && names) frozen[subject.tests] = names;
  });
  const whole = await verifyProject(
    sandbox,
    project,
    files,
    { frozen, acceptance: acceptanceTests(graph, assessment.shared) },
    signal,
  );
  const problems = [...findings.problems.sort(), ...(whole.passed ? [] : [whole.account])];
  return { problems, warnings: findings.warnings.sort(), testsPassed: whole.testsPassed, unchecked: whole.unchecked };
}

/** A project is held to its graph. Any other repository, or one for which commands are given, is held to those. */
export async function check(request: Request): Promise<Checked> {
  if (plainRepository(request.folder) || givenCommands(request)) {
    const found = await withTurn(request, async () => (await import("./setup.ts")).checkRepository(request));
    return { passed: found.problems.length === 0, behind: [], ...found };
  }
  return withProject(request, async (project) => {
    const { graph, assessment } = project;
    const behind = [...assessment.components].flatMap(([id, { rewrite, reviewed }]) => {
      if (rewrite.length > 0) return [`${id}: ${rewrite.join(", ")}`];
      return reviewed ? [] : [`${id}: its code has no review`];
    });
    const findings = project.lock
      ? await withSandbox(request, (sandbox) => examine(project, sandbox, request.signal))
      : { problems: ["The project has not been built."], warnings: [], testsPassed: 0 };
    return { name: graph.name, passed: behind.length + findings.problems.length === 0, behind, ...findings };
  });
}
