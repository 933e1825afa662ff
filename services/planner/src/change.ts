import { isDeepStrictEqual } from "node:util";
import {
  type ChangeTask,
  ComponentEdit,
  Graph,
  GraphEdit,
  Id,
  PermanentError,
  type Repository,
  type StepPlan,
  type TaskResult,
} from "@planmesh/contracts";
import { BadReply, jsonReply, type LookUp, type Section } from "@planmesh/model";
import {
  answersSection,
  type Briefing,
  builtBriefing,
  bullets,
  CONTRACT_ADVICE,
  projectBriefing,
  refusalSections,
  repositoryBriefing,
  workSection,
} from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { z } from "zod";
import { concerned, describeContracts, findContracts, graphSections } from "./graph-view.ts";
import ASK from "./prompts/ask.md?raw";
import CHANGE from "./prompts/change.md?raw";
import EDIT from "./prompts/edit.md?raw";
import FOLLOW from "./prompts/follow.md?raw";
import OTHER_FILES from "./prompts/other-files.md?raw";
import STEPS from "./prompts/steps.md?raw";
import { orQuestions } from "./questions.ts";
import { StepsReply, stepProblems } from "./steps.ts";

const SUBJECTS_SHOWN = 5;

const EditReply = GraphEdit.extend({
  ...StepsReply.omit({ summary: true }).shape,
  steps: z.array(StepsReply.shape.steps.element).default([]),
});

/** As much of that as steps call for. */
const StepsAndEdit = StepsReply.extend({
  ...GraphEdit.omit({ addAssumptions: true, bugs: true, conventions: true, languageVersion: true }).shape,
  requirements: z.record(Id, z.string().nullable()).optional(),
  components: z.record(Id, ComponentEdit.pick({ interface: true, dropBehaviour: true })).optional(),
});

/** The look-up that recordings of the first release hold. */
const Look = z.object({ read: z.array(z.string()), search: z.string().nullish() });

export async function planChange(input: ChangeTask, context: ModelTaskContext): Promise<TaskResult> {
  const { graph, repository } = input;
  if (graph) {
    return planEdit(input, await context.bus.files.readJson(context.task.run, graph, Graph), context);
  }
  if (!repository) throw new PermanentError("A change in steps needs its repository.");
  return planSteps(input, repository, context);
}

async function planSteps(input: ChangeTask, repository: Repository, context: ModelTaskContext): Promise<TaskResult> {
  const briefing = await repositoryBriefing(context, { ...input, repository }, input.sees);
  const refusal = flatRefusal(input);
  const reply = await context.ask({
    briefing,
    sections: [
      briefing.words.cited(input.text, "planning"),
      ...(await earlierSections(input, briefing)),
      ...refusalSections(refusal),
      taskSection(input, [`Plan the change. ${STEPS}`]),
    ],
    format: jsonReply(orQuestions(StepsReply, input.mayAsk), {
      earlier: refusal?.reply,
      check: (it) => ("steps" in it ? stepProblems(it.steps, briefing.tree) : []),
    }),
  });
  return "questions" in reply ? { kind: "questions", ...reply } : { kind: "change", plan: reply };
}

/** Steps are offered wherever they can be proven, since they take four calls however many components they touch. */
async function planEdit(input: ChangeTask, graph: Graph, context: ModelTaskContext): Promise<TaskResult> {
  const { text, repository, component, answers, sees } = input;
  const refusal = flatRefusal(input);
  const refused = Object.keys(JSON.parse(refusal?.reply ?? "{}").components ?? {});
  const opened = concerned(graph, text, component ? [component, ...refused] : refused);
  const inSteps = repository?.commands.test && !component;
  const citing = `${text}\n${describeContracts(graph, opened)}`;
  const start = inSteps
    ? await builtBriefing(context, graph, { repository, text, answers }, sees)
    : await projectBriefing(context, graph, { sees, change: text, citing, breadth: "planning" });
  const briefing: Briefing = { ...start, contract: (wanted) => findContracts(graph, wanted) };
  const guides = inSteps
    ? [`Plan the change. ${STEPS}`, FOLLOW]
    : [CHANGE, EDIT, CONTRACT_ADVICE, profileOf(graph.target).guides.planning, ...(repository ? [OTHER_FILES] : [])];
  const concerns = component ? [`The user says that it concerns ${component}.\n`] : [];
  const reply = await context.ask({
    briefing,
    sections: [
      ...(inSteps
        ? []
        : [answersSection(answers, "The user's answers; put each into the requirements"), briefing.words.citing()]),
      ...graphSections(graph, text, opened),
      ...refusalSections(refusal),
      taskSection(input, [...guides, ...concerns]),
    ],
    otherLookUps: releasedLookUps,
    format: jsonReply(orQuestions(EditReply, input.mayAsk), {
      earlier: refusal?.reply,
      shown: inSteps ? orQuestions(StepsAndEdit, input.mayAsk) : undefined,
      check: (it) => ("steps" in it ? [...stepProblems(it.steps, briefing.tree), ...twoWriters(graph, it)] : []),
    }),
  });
  return "questions" in reply ? { kind: "questions", ...reply } : { kind: "change", ...divide(reply) };
}

function taskSection({ repository, mayAsk }: ChangeTask, parts: readonly string[]): Section {
  const subjects = repository?.history.slice(0, SUBJECTS_SHOWN) ?? [];
  const like = subjects.length > 0 ? `, in the style of these:\n${bullets(subjects)}` : ".";
  const text = [...parts, ...(mayAsk ? [ASK] : []), `\`summary\` is the commit's subject${like}`];
  return { title: "Your task", text: text.join("\n") };
}

async function earlierSections({ earlier }: ChangeTask, briefing: Briefing): Promise<Section[]> {
  if (!earlier) return [];
  const how = "Plan again, on top of that work. Quote none of its code, which the test writer must not see.";
  return [
    { title: "The plan that was tried", text: JSON.stringify(earlier.plan) },
    await workSection(briefing, "The work so far"),
    { title: "Why it did not do", text: `${bullets(earlier.findings)}\n${how}` },
  ];
}

/** A refused result, in the form of the reply that gave it. */
function flatRefusal({ refusal }: ChangeTask): ChangeTask["refusal"] {
  if (!refusal) return undefined;
  const { kind: _kind, edit, plan, ...rest } = JSON.parse(refusal.reply);
  return { ...refusal, reply: JSON.stringify({ ...rest, ...edit, ...plan }) };
}

function divide(reply: z.output<typeof EditReply>): { edit?: GraphEdit; plan?: StepPlan; unmet?: string[] } {
  const { steps, retires, assumptions, unmet, ...edit } = reply;
  const { summary } = edit;
  if (steps.length === 0) return { edit: { ...edit, addAssumptions: [...edit.addAssumptions, ...assumptions] }, unmet };
  const plan = { summary, steps, retires, assumptions, unmet };
  const isEmpty = isDeepStrictEqual(edit, GraphEdit.parse({ summary }));
  return isEmpty ? { plan } : { edit, plan };
}

/** A new component is written from its contract, so no step may write its files. */
function twoWriters(graph: Graph, reply: z.output<typeof EditReply>): string[] {
  const paths = new Set(reply.steps.flatMap(({ files, tests }) => [...files, ...tests]));
  return Object.entries(reply.components).flatMap(([id, component]) =>
    [...(component?.files ?? []), component?.tests ?? ""]
      .filter((path) => !graph.components[id] && paths.has(path))
      .map((path) => `${path} is both in a step and in the new component ${id}. Leave one out.`),
  );
}

function releasedLookUps(reply: string): LookUp[] {
  try {
    if (/\bsummary["']?\s*:/.test(reply)) return [];
    const { read, search } = jsonReply(Look).parse(reply);
    const wanted = [...(search ? [search] : []), ...read];
    return (wanted.length > 0 ? wanted : [""]).map((argument) => ({ verb: "contract", argument }));
  } catch (error) {
    if (error instanceof BadReply) return [];
    throw error;
  }
}
