import { isDeepStrictEqual } from "node:util";
import {
  type ChangeTask,
  Graph,
  GraphEdit,
  PermanentError,
  Questions,
  type Repository,
  type StepPlan,
  type TaskResult,
} from "@planmesh/contracts";
import { BadReply, jsonReply, type LookUp, type Section } from "@planmesh/model";
import {
  answersSection,
  type Briefing,
  bullets,
  CONTRACT_ADVICE,
  projectBriefing,
  readMap,
  refusalSections,
  repositoryBriefing,
  repositorySection,
  workSection,
} from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { z } from "zod";
import { concerned, describeContracts, findContracts, graphSections } from "./graph-view.ts";
import ASK from "./prompts/ask.md?raw";
import CHANGE from "./prompts/change.md?raw";
import EDIT from "./prompts/edit.md?raw";
import NEEDS from "./prompts/needs.md?raw";
import OTHER_FILES from "./prompts/other-files.md?raw";
import STEPS from "./prompts/steps.md?raw";
import { StepsReply, stepProblems } from "./steps.ts";

const SUBJECTS_SHOWN = 5;
const REPEATED_CHARACTERS = 1_000;

const EditReply = GraphEdit.extend({
  ...StepsReply.omit({ summary: true }).shape,
  steps: z.array(StepsReply.shape.steps.element).default([]),
});

const Needs = z.object({ needs: z.array(z.number().int()).min(1) });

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
  const planned = input.mayAsk ? z.union([StepsReply, Questions]) : StepsReply;
  const reply = await context.ask({
    briefing,
    closing: closingSections(input),
    sections: [
      briefing.words.cited(input.text, "planning"),
      ...(await earlierSections(input, briefing)),
      ...refusalSections(refusal),
      taskSection(input, [`Plan the change. ${STEPS}`]),
    ],
    format: jsonReply(input.queued?.length ? z.union([Needs, planned]) : planned, {
      earlier: refusal?.reply,
      check: (it) => ("steps" in it ? stepProblems(it.steps, briefing.tree) : []),
    }),
  });
  if ("needs" in reply) return { kind: "change", ...reply };
  return "questions" in reply ? { kind: "questions", ...reply } : { kind: "change", plan: reply };
}

/** Among other requests, a planner's own comes last. */
function closingSections({ queued, text }: ChangeTask): Section[] {
  if (!queued) return [];
  const others = queued.map(({ number, title }) => `${number}. ${title}`).join("\n");
  return [
    { title: "Earlier requests, by others", text: others && `${NEEDS}${others}`, expendable: 5 },
    {
      title: "Plan this request alone",
      text: text.length > REPEATED_CHARACTERS ? `${text.slice(0, REPEATED_CHARACTERS)}…` : text,
    },
  ];
}

async function planEdit(input: ChangeTask, graph: Graph, context: ModelTaskContext): Promise<TaskResult> {
  const { text, repository, component } = input;
  const refusal = flatRefusal(input);
  const refused = Object.keys(JSON.parse(refusal?.reply ?? "{}").components ?? {});
  const opened = concerned(graph, text, component ? [component, ...refused] : refused);
  const citing = `${text}\n${describeContracts(graph, opened)}`;
  const start = await projectBriefing(context, graph, { sees: input.sees, change: text, citing, breadth: "planning" });
  const map = repository && (await readMap(context, repository.map));
  const briefing: Briefing = { ...start, ...(map && { map }), contract: (wanted) => findContracts(graph, wanted) };
  const guides = [CHANGE, EDIT, CONTRACT_ADVICE, profileOf(graph.target).guides.planning];
  const concerns = component ? [`The user says that it concerns ${component}.\n`] : [];
  const reply = await context.ask({
    briefing,
    sections: [
      answersSection(input.answers, "The user's answers; put each into the requirements"),
      briefing.words.citing(),
      ...(repository && map ? [repositorySection(repository, map, text)] : []),
      ...graphSections(graph, text, opened),
      ...refusalSections(refusal),
      taskSection(input, [...guides, ...(repository ? [OTHER_FILES] : []), ...concerns]),
    ],
    closing: closingSections({ ...input, queued: input.queued && [] }),
    otherLookUps: releasedLookUps,
    format: jsonReply(input.mayAsk ? z.union([EditReply, Questions]) : EditReply, {
      earlier: refusal?.reply,
      check: (it) => ("steps" in it ? [...stepProblems(it.steps, briefing.tree), ...ownedPaths(graph, it)] : []),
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

/** Beside an edit of the graph, a component's files would get two writers. */
function ownedPaths(graph: Graph, reply: z.output<typeof EditReply>): string[] {
  if (!divide(reply).edit) return [];
  const paths = new Set(reply.steps.flatMap(({ files, tests }) => [...files, ...tests]));
  return [...Object.entries(graph.components), ...Object.entries(reply.components)].flatMap(([id, component]) =>
    [...(component?.files ?? []), component?.tests ?? ""]
      .filter((path) => paths.has(path))
      .map((path) => `${path} belongs to the component ${id}. Change its contract, and leave it out of the steps.`),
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
