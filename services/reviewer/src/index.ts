import type { Service, ServiceOptions } from "@planmesh/bus";
import { type ChangeInHand, type Plan, Review, type ReviewTask, type TaskResult } from "@planmesh/contracts";
import { jsonReply, type Section } from "@planmesh/model";
import {
  type Briefing,
  bullets,
  changeBriefing,
  componentBriefing,
  diffOf,
  FileTree,
  fileBlocks,
  labelled,
  quoteFinder,
  readPlan,
  workSection,
} from "@planmesh/prompts";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import REVIEW from "./review.md?raw";
import REVIEW_CHANGE from "./review-change.md?raw";
import REVIEW_WHOLE from "./review-whole.md?raw";

const NAMES_SHOWN = 8;

function lacksFindings({ verdict, findings }: Review): string[] {
  return verdict === "reject" && findings.length === 0 ? ["A rejection needs at least one finding."] : [];
}

/** Code that worked before the change is reviewed by its diff, where that is much the shorter. */
async function codeSection({ code, forChange }: ReviewTask, { base }: Briefing, tree: FileTree): Promise<Section> {
  const texts = await tree.texts();
  const whole = fileBlocks(texts);
  const before = await base.texts(forChange ? Object.keys(code) : []);
  const diff = before.size > 0 ? diffOf(before, texts, { context: 8, characters: whole.length }) : "";
  return diff && diff.length < whole.length * 0.8
    ? { title: "What has changed in its code; look up the rest if you need it", text: diff }
    : { title: "Its code", text: whole };
}

function survivorsSection(survivors: readonly string[] = []): Section {
  return { title: "Planted faults that no test noticed; check these lines with care", text: bullets(survivors) };
}

async function reviewComponent(input: ReviewTask, plan: Plan, context: ModelTaskContext): Promise<Review> {
  const briefing = await componentBriefing(context, plan, input);
  return context.ask({
    briefing,
    sections: [
      await codeSection(input, briefing, new FileTree(context, input.code)),
      { title: "Its tests", text: fileBlocks(await new FileTree(context, input.tests ?? {}).texts()), expendable: 2 },
      survivorsSection(input.survivors),
      { title: "The project's files", text: input.paths?.join(" ") ?? "" },
      { title: "Noted by the checks", text: bullets(input.warnings) },
      { title: "Your task", text: [REVIEW.trim(), ...(input.paths ? [REVIEW_WHOLE.trim()] : [])].join("\n") },
    ],
    format: jsonReply(input.paths ? Review : Review.omit({ unmet: true }), { check: lacksFindings }),
  });
}

function evidenceSection({ evidence, warnings }: ReviewTask): Section {
  const some = (labels: readonly string[] = []): string => {
    // A table is named once, without its cases.
    const names = [...new Set(labels.map((label) => label.replace(/\[.*\]$/s, "")))];
    return names.slice(0, NAMES_SHOWN).join(", ") + (names.length > NAMES_SHOWN ? ", and more" : "");
  };
  const lines = [
    ...labelled("Fail on the old code and pass now", some(evidence?.newTests)),
    ...labelled("Old tests that still pass", evidence && String(evidence.oldTests)),
    ...labelled("Failed before the change too", some(evidence?.failingBefore)),
    ...labelled("Found nothing new", some(evidence?.checks)),
    ...labelled("Not checked", bullets(evidence?.unchecked ?? [])),
    ...labelled("Warnings", bullets(warnings)),
  ];
  return { title: "What the checks show", text: lines.join("\n") };
}

async function reviewChange(
  input: ReviewTask & { change: ChangeInHand },
  plan: Plan,
  context: ModelTaskContext,
): Promise<Review> {
  const { steps, retires } = input.change;
  const briefing = await changeBriefing(context, plan, input);
  const quotesIn = await quoteFinder(briefing, input.change);
  const isOfTests = (finding: string): boolean =>
    steps.some(({ tests }) => tests.some((it) => finding.replace(/^`/, "").startsWith(it)));
  const task = [
    REVIEW_CHANGE.trim(),
    ...(steps.some((step) => step.refactoring)
      ? ["Reject a refactoring unless you confirm that it changes no behaviour."]
      : []),
    ...(retires.length > 0 ? ["Reject it if an old test is given up that the user's words do not overturn."] : []),
  ];
  return context.ask({
    briefing,
    sections: [
      await workSection(briefing, "The change"),
      evidenceSection(input),
      survivorsSection(input.evidence?.faults?.survivors),
      { title: "Your task", text: task.join(" ") },
    ],
    format: jsonReply(Review, {
      check: (it) => [...lacksFindings(it), ...(it.findings.every(isOfTests) ? it.findings.flatMap(quotesIn) : [])],
    }),
  });
}

export async function review(input: ReviewTask, context: ModelTaskContext): Promise<TaskResult> {
  const { change } = input;
  const plan = await readPlan(context, input.plan);
  const verdict = change ? reviewChange({ ...input, change }, plan, context) : reviewComponent(input, plan, context);
  return { kind: "review", ...(await verdict) };
}

export function startReviewer(options: ServiceOptions): Promise<Service> {
  return startModelWorker("reviewer", options, review);
}
