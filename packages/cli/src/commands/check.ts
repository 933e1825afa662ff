import { availableParallelism } from "node:os";
import type { Component, Suite } from "@planmesh/contracts";
import { type Assessed, acceptanceTests, projectOf, underTest } from "@planmesh/graph";
import { readWorkingCopy, type WorkingCopy } from "@planmesh/repository";
import type { Sandbox } from "@planmesh/sandbox";
import { verifyComponent, verifyProject } from "@planmesh/verify";
import pLimit from "p-limit";
import { type Context, commandLine } from "../context.ts";
import { listing } from "../display/summary.ts";
import { counted } from "../display/words.ts";
import { EXIT } from "../exit.ts";
import { withSandbox } from "../system/sandbox.ts";

interface Findings {
  problems: string[];
  warnings: string[];
  testsPassed: number;
}

async function examine(
  { graph, files, assessment }: WorkingCopy,
  sandbox: Sandbox,
  signal: AbortSignal,
): Promise<Findings> {
  const project = projectOf(graph);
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
    findings[byPerson ? "problems" : "warnings"].push(...result.warnings.map((warning) => `${id}: ${warning}`));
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
  return { problems, warnings: findings.warnings.sort(), testsPassed: whole.testsPassed };
}

export async function check(context: Context): Promise<number> {
  const project = await readWorkingCopy(context.folder);
  const { graph, assessment } = project;
  const behind = [...assessment.components].flatMap(([id, { rewrite, reviewed }]) => {
    if (rewrite.length > 0) return [`${id}: ${rewrite.join(", ")}`];
    return reviewed ? [] : [`${id}: its code has no review`];
  });
  const findings = project.lock
    ? await withSandbox(context, (sandbox) => examine(project, sandbox, context.signal))
    : { problems: ["The project has not been built."], warnings: [], testsPassed: 0 };
  const passed = behind.length + findings.problems.length === 0;
  context.output.answer({ passed, behind, ...findings }, () => [
    passed
      ? [["green", `✓ ${graph.name} matches its graph, and ${counted(findings.testsPassed, "test")} pass.`]]
      : [["red", `✗ ${graph.name} does not pass.`]],
    ...listing(`Behind the graph (${commandLine(context, "build")} brings them up to date)`, behind, 100),
    ...listing("Problems", findings.problems, 100),
    ...listing("Warnings", findings.warnings, 100),
  ]);
  return passed ? EXIT.done : EXIT.failed;
}
