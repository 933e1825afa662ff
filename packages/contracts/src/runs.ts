import { z } from "zod";
import { Commands, Evidence, NamedStep } from "./changes.ts";
import { LIMITS } from "./limits.ts";
import { Question } from "./model-replies.ts";
import { Hash, Id, ProjectPath, RunId } from "./names.ts";
import { Tidy } from "./shape.ts";
import { Spending } from "./usage.ts";

export const RequestText = z
  .string()
  .max(
    LIMITS.requirementCharacters,
    `the text is longer than ${LIMITS.requirementCharacters} characters; shorten it, or give sample data with --input`,
  )
  .regex(/\S/, "the text is empty; say in plain words what you want");

export const RunLimits = z.object({
  maxTokens: z.number().int().positive().optional().describe("One budget for the whole run, in tokens."),
  maxCost: z.number().positive().optional().describe("One budget for the whole run, in US dollars."),
  concurrency: z.number().int().min(1).max(LIMITS.concurrency).optional().describe("Model calls in flight."),
});
export type RunLimits = z.infer<typeof RunLimits>;

export const RunOptions = RunLimits.extend({
  run: RunId.optional().describe("Names the run. A repeat is harmless; another body under the same name is refused."),
  yes: z.boolean().optional().describe("Ask nothing: record assumptions, and approve the plan of a change."),
  model: z.string().min(1).max(200).optional().describe("A model name, in place of the workers' own."),
});
export type RunOptions = z.infer<typeof RunOptions>;

export const Change = z.object({ text: RequestText, component: Id.optional() });
export const Regeneration = z.object({ component: Id, note: RequestText.optional() });

export const Submission = z
  .strictObject({
    ...RunOptions.shape,
    text: RequestText.optional().describe("The requirement."),
    graph: z.string().optional().describe("The text of a planmesh.yaml, in place of a requirement."),
    files: Hash.optional().describe("A snapshot of a project: a manifest stored, with its files, under `run`."),
    target: z.string().optional(),
    inputs: z.array(ProjectPath).optional().describe("Sample files in the snapshot."),
    acceptance: z.array(ProjectPath).optional().describe("The user's tests in the snapshot."),
    planOnly: z.boolean().optional().describe("Stop once planmesh.yaml is written, or a change is planned."),
    commands: Commands.optional().describe("For a change: in place of the commands that are found."),
    history: z.array(z.string().max(300)).max(50).optional().describe("Subjects of the latest commits, newest first."),
    name: z.string().min(1).max(200).optional().describe("What to call a repository that has no planmesh.yaml."),
    project: RunId.optional().describe("Makes `text` or `change` a change to the head of this project."),
    earlier: RunId.optional().describe("The run whose result `files` is, for people to look back at."),
    change: Change.optional(),
    tidy: Tidy.optional().describe("Makes the change a refactoring of these files, with no planner."),
    regen: Regeneration.optional(),
  })
  .refine(
    (it) => !it.tidy || (it.change && !it.planOnly),
    '"tidy" needs a "change" that describes it, and no "planOnly"',
  )
  .refine((it) => !(it.tidy && it.project), 'a project takes no "tidy"; pull it, run planmesh tidy, and push it')
  .refine(
    (it) => it.text ?? it.graph ?? it.files ?? (it.project && it.change),
    'give "text" (a requirement) or "graph" (a planmesh.yaml)',
  )
  .refine(
    (it) =>
      !it.project || !(it.graph ?? it.files ?? it.regen ?? it.commands ?? it.target ?? it.inputs ?? it.acceptance),
    'with "project", give "text" or "change" and the options of a run; its files and commands are those that were pushed',
  )
  .refine((it) => !(it.text && it.graph), 'give "text" or "graph", not both')
  .refine((it) => !it.files || it.run, '"files" needs the "run" that they were stored under')
  .refine(
    (it) => [it.text, it.change, it.regen].filter(Boolean).length < 2,
    'give one of "text", "change" and "regen"',
  );
export type Submission = z.infer<typeof Submission>;

export const RunKind = z.enum(["build", "plan", "change", "regen", "project"]);
export type RunKind = z.infer<typeof RunKind>;

export const RunStatus = z.enum(["running", "paused", "succeeded", "failed", "cancelled"]);
export type RunStatus = z.infer<typeof RunStatus>;

export const Pause = z.object({
  reason: z.enum(["questions", "approval", "budget", "configuration", "dead-letters"]),
  message: z.string(),
});
export type Pause = z.infer<typeof Pause>;

/** The plan of a change, as it is shown for approval. */
export const Proposal = z.object({
  summary: z.string(),
  edits: z.array(z.string()),
  /** For each contract that is edited or added, the lines that go (`-`) and come (`+`). */
  contracts: z.array(z.object({ id: Id, lines: z.array(z.string()) })).optional(),
  rewrites: z.array(z.object({ id: Id, reasons: z.array(z.string()) })),
  steps: z.array(NamedStep).optional(),
  retires: z.array(z.string()).optional(),
  assumptions: z.array(z.string()).optional(),
  unmet: z.array(z.string()).optional(),
  /** What the rest of the run should take, if nothing needs repair. */
  estimate: z.object({ inputTokens: z.number(), outputTokens: z.number(), costUsd: z.number().nullable() }).optional(),
});
export type Proposal = z.infer<typeof Proposal>;

export const RunResult = z.object({
  name: z.string(),
  /** The stored manifest of the whole project. */
  files: Hash,
  /** The stored manifest of the snapshot that the run started from. */
  source: Hash.optional(),
  verified: z.boolean(),
  testsPassed: z.number().int(),
  commitMessage: z.string(),
  /** For a change in steps. */
  evidence: Evidence.optional(),
  /** What the user asked for and did not get. With this, or with anything unchecked, the exit status is 5. */
  unmet: z.array(z.string()).optional(),
  /** What could not be checked here of a built project, with the fix. */
  unchecked: z.array(z.string()).optional(),
  /** The stored PNG of the project's page, as it loaded in a browser. */
  screenshot: Hash.optional(),
});
export type RunResult = z.infer<typeof RunResult>;

export const RunSummary = z.object({
  run: RunId,
  kind: RunKind,
  /** For a change that lands through a project's merge queue. */
  project: RunId.optional(),
  title: z.string(),
  status: RunStatus,
  startedAt: z.iso.datetime(),
  endedAt: z.iso.datetime().optional(),
  /** The sequence of its last event. */
  sequence: z.number().int(),
  components: z.object({ total: z.number(), accepted: z.number(), failed: z.number(), blocked: z.number() }),
  limits: RunLimits,
  spending: Spending,
  pause: Pause.optional(),
  questions: z.array(Question),
  proposal: Proposal.optional(),
  /** The latest fault of a task that is being retried, or is a dead letter. */
  fault: z.string().optional(),
  failure: z.string().optional(),
  result: RunResult.optional(),
  accepted: z.boolean(),
  deadLetters: z.number().int(),
});
export type RunSummary = z.infer<typeof RunSummary>;

export const RequirementEvidence = z.object({
  id: Id,
  text: z.string(),
  status: z.enum(["tested", "reviewed", "unverified"]),
  owners: z.array(
    z.object({ component: Id, tests: z.array(z.object({ file: z.string(), name: z.string(), passed: z.boolean() })) }),
  ),
});
export type RequirementEvidence = z.infer<typeof RequirementEvidence>;

/** Requirement → component → test → result, and what a person needs in order to try the project. */
export const Report = z.object({
  name: z.string(),
  verified: z.boolean(),
  requirements: z.array(RequirementEvidence),
  assumptions: z.array(z.string()),
  unmet: z.array(z.string()).optional(),
  unchecked: z.array(z.string()).optional(),
  /** The stored PNG of the page, among the run's files. */
  screenshot: Hash.optional(),
  /** Where the project's folder keeps it. */
  screenshotFile: z.string().optional(),
  faults: z.object({ planted: z.number(), caught: z.number() }).optional(),
  acceptance: z.array(z.string()),
  warnings: z.array(z.string()),
  commands: z.object({ install: z.array(z.string()), run: z.string().optional(), test: z.string() }),
  spending: Spending,
});
export type Report = z.infer<typeof Report>;
