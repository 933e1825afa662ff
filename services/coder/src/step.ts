import { isMeasured } from "@planmesh/code-map/measures";
import {
  type ChangeInHand,
  type CodeTask,
  type Manifest,
  type NamedStep,
  PermanentError,
  shapeLimitsOf,
  type TaskResult,
  type TestsTask,
} from "@planmesh/contracts";
import { draftsReply, type ReplyFormat, type Section } from "@planmesh/model";
import {
  bullets,
  changeBriefing,
  diffOf,
  folderRules,
  type RepositoryBriefing,
  readPlan,
  roomFor,
  testingNeeds,
  workSection,
} from "@planmesh/prompts";
import { kindOfPath } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import CODE from "./prompts/step-code.md?raw";
import TESTS from "./prompts/step-tests.md?raw";
import { encode, openFiles, save, type Writing } from "./saving.ts";
import { limitsAdvice, refinement, standardFor } from "./shaping.ts";
import { neighboursOf, viewOf } from "./step-files.ts";

/** For each file that is written, and half of it for a document or a file that is only read. A long request gets more of the source. */
const FILE_CHARACTERS = 4_000;
/** A step of many files gets the room of this many. */
const FULL_SHARES = 6;

/** The step's files as they were. The test writer reads the old code too. */
async function filesSection(
  context: ModelTaskContext,
  briefing: RepositoryBriefing,
  { step, request, written }: { step: NamedStep; request: string; written: readonly string[] },
): Promise<Section> {
  const paths = [...new Set([...step.files, ...written])];
  const share = Math.min(1, FULL_SHARES / paths.length);
  const views = paths.map((path) => {
    const writes = written.includes(path);
    const kind = writes ? kindOfPath(path) : "other";
    const room = roomFor(context, kind === "source" ? request : "", FILE_CHARACTERS) * share;
    const characters = kind === "other" ? room / 2 : room;
    return viewOf(briefing, path, { intent: step.intent, request, characters, writes });
  });
  const text = (await Promise.all(views)).filter(Boolean).join("\n\n");
  return { title: "This step's files before the change", text, expendable: 2, ifCut: "Look up what you need." };
}

/** A repair starts as the diagnosis or the review did, with the plan and the diff, so that those are paid for once. */
export async function writeStep(
  input: CodeTask | TestsTask,
  change: ChangeInHand,
  context: ModelTaskContext,
): Promise<TaskResult> {
  const { kind, component } = input;
  const step = change.steps.find(({ id }) => id === component.id);
  if (!step) throw new PermanentError(`The change has no step "${component.id}".`);
  const paths = kind === "code" ? step.files : step.tests;
  const isRepair = input.reasons.length > 0;
  const planned = isRepair ? change : { ...change, steps: change.steps.filter((other) => other !== step) };
  const plan = await readPlan(context, input.plan);
  const briefing = await changeBriefing(
    context,
    plan,
    { ...input, change: planned },
    isRepair ? undefined : step.intent,
  );
  const { tree, base } = briefing;
  const open = await openFiles(tree, paths);
  const formatOver = (existing: ReadonlyMap<string, string>): ReplyFormat<Writing> => {
    const format = draftsReply({ paths, existing, allowUnchanged: true });
    return { ...format, parse: (reply, refused) => encode(open, format.parse(reply, refused)) };
  };
  const files = await filesSection(context, briefing, { step, request: change.text, written: paths });
  const standard =
    kind === "code" && paths.some(isMeasured)
      ? await standardFor(shapeLimitsOf(plan), open.texts, await tree.texts(neighboursOf(briefing.map, paths)))
      : undefined;
  const inView = [...briefing.sections, files].map(({ text }) => text).join("\n");
  const done = tree.changedSince(base);
  const isBuilt = !change.steps.some(({ id }) => id === plan.root);
  const task = [
    (kind === "code" ? CODE : TESTS).trim(),
    ...(standard ? [limitsAdvice(standard, inView)] : []),
    ...(done.length > 0 ? ["The change is done as far as its diff shows, and your edits go on top of that."] : []),
    ...(done.length > 0 && isRepair ? ["Mend only what is said above."] : []),
    ...(done.length > 0 || isRepair ? ["Reply <unchanged/> if nothing must change."] : []),
    ...(step.refactoring ? ["This step changes no behaviour."] : []),
    `Intent: ${step.intent}`,
    ...(kind === "tests" ? [`Its code goes in ${step.files.join(", ")}.`] : []),
    ...(kind === "tests" && isBuilt ? testingNeeds(plan, component) : []),
    `Write only ${paths.join(", ")}.`,
  ];

  const { texts, contents, first } = await context.ask({
    briefing,
    sections: [
      await workSection(briefing, "The change", done),
      ...(await folderRules(base, paths)),
      files,
      ...(input.reasons.some((reason) => reason.includes("¶")) ? [briefing.words.cited(input.reasons.join("\n"))] : []),
      { title: "Documentation of the installed packages; trust it over your memory", text: input.docs, expendable: 2 },
      { title: "How it fails", text: input.kind === "code" ? input.failure : "", expendable: 1 },
      { title: "Why it is revised", text: bullets(input.reasons) },
      { title: "Your task", text: task.join("\n") },
    ],
    mayRun: kind === "code",
    replyBytes: open.replyBytes,
    format: formatOver(open.texts),
    refine: standard && refinement(context, standard, formatOver),
  });
  const saved = await save(context, contents);
  const firstDraft = first && (await save(context, first));
  const isChanged = (path: string): boolean =>
    [saved, firstDraft ?? saved].some((it) => it[path] !== tree.hashOf(path));
  const changed = (all: Manifest): Manifest =>
    Object.fromEntries(Object.entries(all).filter(([path]) => isChanged(path)));
  return {
    kind,
    files: changed(saved),
    firstDraft: firstDraft && changed(firstDraft),
    removed: [...open.texts.keys()].filter((path) => !texts.has(path)),
    diff: diffOf(open.texts, texts),
    strongerAvailable: context.hasStronger,
  };
}
