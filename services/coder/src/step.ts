import {
  type ChangeInHand,
  type CodeTask,
  type NamedStep,
  PermanentError,
  type TaskResult,
  type TestsTask,
} from "@planmesh/contracts";
import { draftsReply, type Section } from "@planmesh/model";
import {
  bullets,
  changeBriefing,
  diffOf,
  folderRules,
  type RepositoryBriefing,
  readPlan,
  roomFor,
  workSection,
} from "@planmesh/prompts";
import { kindOfPath } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import CODE from "./prompts/step-code.md?raw";
import TESTS from "./prompts/step-tests.md?raw";
import { encode, openFiles, save } from "./saving.ts";
import { viewOf } from "./step-files.ts";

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

/** A repair starts with the same text as the first try, and adds what has happened since. */
export async function writeStep(
  input: CodeTask | TestsTask,
  change: ChangeInHand,
  context: ModelTaskContext,
): Promise<TaskResult> {
  const { kind, component } = input;
  const step = change.steps.find(({ id }) => id === component.id);
  if (!step) throw new PermanentError(`The change has no step "${component.id}".`);
  const paths = kind === "code" ? step.files : step.tests;
  const others = { ...change, steps: change.steps.filter((other) => other !== step) };
  const plan = await readPlan(context, input.plan);
  const briefing = await changeBriefing(context, plan, { ...input, change: others }, step.intent);
  const { tree, base } = briefing;
  const open = await openFiles(tree, paths);
  const format = draftsReply({ paths, existing: open.texts, allowUnchanged: true });
  const done = tree.changedSince(base);
  const task = [
    (kind === "code" ? CODE : TESTS).trim(),
    ...(done.length > 0 || input.reasons.length > 0 ? ["Reply <unchanged/> if nothing must change."] : []),
    ...(step.refactoring ? ["This step changes no behaviour."] : []),
    `Intent: ${step.intent}`,
    ...(kind === "tests" ? [`Its code goes in ${step.files.join(", ")}.`] : []),
    `Write only ${paths.join(", ")}.`,
  ];

  const { drafts, contents } = await context.ask({
    briefing,
    sections: [
      ...(await folderRules(base, paths)),
      await filesSection(context, briefing, { step, request: change.text, written: paths }),
      await workSection(briefing, "Done so far; your edits go on top of it", done),
      { title: "Documentation of the installed packages; trust it over your memory", text: input.docs, expendable: 2 },
      { title: "How it fails", text: input.kind === "code" ? input.failure : "", expendable: 1 },
      { title: "Why it is revised", text: bullets(input.reasons) },
      { title: "Your task", text: task.join("\n") },
    ],
    mayRun: kind === "code",
    replyBytes: open.replyBytes,
    format: {
      ...format,
      parse(reply, refused) {
        const drafts = format.parse(reply, refused);
        return { drafts, contents: encode(open, drafts) };
      },
    },
  });
  const saved = Object.entries(await save(context, contents));
  return {
    kind,
    files: Object.fromEntries(saved.filter(([path, hash]) => hash !== tree.hashOf(path))),
    removed: [...open.texts.keys()].filter((path) => !drafts.has(path)),
    diff: diffOf(open.texts, new Map([...drafts].map(([path, { text }]) => [path, text]))),
    strongerAvailable: context.hasStronger,
  };
}
