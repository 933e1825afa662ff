import { z } from "zod";
import { Commands } from "./changes.ts";
import { LIMITS } from "./limits.ts";
import { Id, ProjectPath } from "./names.ts";

export const GRAPH_VERSION = 1;

const texts = (description: string) => z.array(z.string()).default([]).describe(description);

export const Requirement = z.union([
  z.string().min(1),
  z.strictObject({ text: z.string().min(1), verify: z.enum(["test", "review"]).default("test") }),
]);
export type Requirement = z.infer<typeof Requirement>;

export const Component = z.strictObject({
  kind: z.literal("types").optional().describe("Only declarations: the interface is the code."),
  owner: z
    .enum(["user", "code"])
    .optional()
    .describe("It needs no contract. The user's is never written; one that its code defines is changed only in steps."),
  purpose: z.string().default(""),
  files: z.array(ProjectPath).min(1).describe("The module first, then any other file that it owns."),
  tests: ProjectPath.optional().describe("Its test file."),
  covers: z.array(Id).default([]).describe("The requirements that its tests must show."),
  inline: texts("What its own code does."),
  delegates: z.record(Id, z.string()).default({}).describe("Its children, and what each is asked to do."),
  uses: z.array(Id).default([]).describe("Components that it imports and does not own."),
  notes: texts("Guidance from the user or from re-planning."),
  interface: z.string().default("").describe("Its exports, as declarations in the target language."),
  behaviour: texts("Examples and error cases."),
});
export type Component = z.infer<typeof Component>;

/** Everything in `planmesh.yaml` but the components. */
export const Plan = z.strictObject({
  version: z.literal(GRAPH_VERSION, `write it as ${GRAPH_VERSION}`),
  name: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/, "a name is 1 to 64 ASCII letters, digits, ., - or _"),
  target: z.string().describe("The language of the project."),
  languageVersion: z.string().max(64).optional().describe("The version of that language that the user asked for."),
  request: z.string().max(LIMITS.requirementCharacters).default("").describe("The user's words, untouched."),
  changes: texts("Later requests, verbatim, oldest first; the later wins."),
  requirements: z.record(Id, Requirement).default({}),
  assumptions: texts("What was decided without the user."),
  unmet: z.array(z.string()).optional().describe("What the latest request asks for and does not get."),
  conventions: texts("Rules for every component."),
  inputs: z.array(ProjectPath).default([]).describe("The user's sample files or folders."),
  acceptance: z.array(ProjectPath).default([]).describe("The user's own tests: must pass, never rewritten."),
  packages: texts("Third-party packages, in the target's own syntax."),
  devPackages: texts("Packages that only tests and tools need."),
  entry: z.string().optional().describe("The command that starts it; a library has none."),
  commands: Commands.optional().describe("How a change in steps is installed, tested and checked."),
  root: Id,
});
export type Plan = z.infer<typeof Plan>;

export const Graph = Plan.extend({ components: z.record(Id, Component) });
export type Graph = z.infer<typeof Graph>;

/** The short `planmesh.yaml` of a repository that Planmesh did not build. Its graph is read from the code. */
export const ProjectSettings = Plan.pick({
  version: true,
  name: true,
  changes: true,
  requirements: true,
  conventions: true,
  commands: true,
});
export type ProjectSettings = z.infer<typeof ProjectSettings>;

export function requirementText(requirement: Requirement): string {
  return typeof requirement === "string" ? requirement : requirement.text;
}

export function needsTest(requirement: Requirement | undefined): boolean {
  return typeof requirement === "string" || requirement?.verify === "test";
}

/** The components that this one may import: its children, then those it uses. */
export function dependenciesOf(component: Pick<Component, "delegates" | "uses">): string[] {
  return [...new Set([...Object.keys(component.delegates), ...component.uses])];
}

/** Whether a test's name holds the id as a word: `test_R1_x` and "R1 x" name R1; `test_R10_x` does not. */
export function namesRequirement(testName: string, id: string): boolean {
  return new RegExp(`(?<![A-Za-z0-9])${id.replaceAll(/[-_]/g, "[-_]")}(?![A-Za-z0-9])`, "i").test(testName);
}
