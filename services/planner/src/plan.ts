import { Id, type InputFor, PackageChoice, PlanDraft, Requirement, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import {
  answersSection,
  bullets,
  CONTRACT_ADVICE,
  projectBriefing,
  readPlan,
  refusalSections,
  samplesSection,
  startBriefing,
} from "@planmesh/prompts";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { z } from "zod";
import ASK from "./prompts/ask.md?raw";
import PACKAGES from "./prompts/packages.md?raw";
import PLAN from "./prompts/plan.md?raw";
import { orQuestions } from "./questions.ts";

type Input<Kind> = Extract<InputFor<"planner">, { kind: Kind }>;

/** The targets that a request names. A name that is also a short word, as Go is, must stand as a language's would. */
function namedIn(request: string): string[] {
  const pattern = (name: string): string => (name.length > 2 ? name : `(?:in|an?) ${name}|${name}lang`);
  return TARGET_NAMES.filter((name) => new RegExp(`\\b(?:${pattern(name)})(?![a-z])`, "i").test(request));
}

function targetGuides(target: string | undefined, request: string): string {
  if (target) return `The target is "${target}". ${profileOf(target).guides.planning}`;
  const named = namedIn(request);
  const guides = (named.length > 0 ? named : TARGET_NAMES).map(
    (name) => `### "${name}"\n${profileOf(name).guides.planning}`,
  );
  return ["Take the target that the user names, or else the one that suits the job.", ...guides].join("\n\n");
}

/** Weak models use a sentence as a requirement's id, and do so again when told not to. Code can number them. */
function numbered(requirements: Record<string, Requirement>): Record<string, Requirement> {
  if (Object.keys(requirements).every((id) => Id.safeParse(id).success)) return requirements;
  const withKey = ([key, it]: [string, Requirement]): Requirement =>
    typeof it === "string" && !Id.safeParse(key).success ? `${key}: ${it}` : it;
  return Object.fromEntries(Object.entries(requirements).map((entry, index) => [`R${index + 1}`, withKey(entry)]));
}

export async function plan(input: Input<"plan">, context: ModelTaskContext): Promise<TaskResult> {
  const { request, target, mayAsk, answers, refusal } = input;
  const Draft = PlanDraft.extend({
    target: z.enum(target ? [target] : TARGET_NAMES),
    requirements: z.record(z.string(), Requirement).transform(numbered),
  });
  const Shown = Draft.extend({ root: Draft.shape.root.omit({ kind: true, covers: true, uses: true }) });
  const briefing = await startBriefing(context, input.sees, [request]);
  const task = [PLAN, CONTRACT_ADVICE, targetGuides(target, request), ...(mayAsk ? [ASK] : [])];
  const reply = await context.ask({
    briefing,
    sections: [
      briefing.words.cited(request, "planning"),
      briefing.words.citing(),
      await samplesSection(context, "The user's sample files, present when tests run", input.inputs, 3_000),
      await samplesSection(context, "The user's own tests, which must pass as they are", input.acceptance, 8_000),
      { title: "Paths that are taken", text: input.taken.slice(0, 100).join(", "), expendable: 5 },
      { title: "Your task", text: task.join("\n").trimEnd() },
      answersSection(answers, "The user's answers; put each into the requirements, since nobody else sees them"),
      ...refusalSections(refusal),
    ],
    format: jsonReply(orQuestions(Draft, mayAsk), { earlier: refusal?.reply, shown: orQuestions(Shown, mayAsk) }),
  });
  return "questions" in reply ? { kind: "questions", ...reply } : { kind: "plan", draft: reply };
}

export async function choosePackages(input: Input<"packages">, context: ModelTaskContext): Promise<TaskResult> {
  const project = await readPlan(context, input.plan);
  const choice = await context.ask({
    briefing: await projectBriefing(context, project, { citing: input.problems.join("\n") }),
    sections: [
      { title: "What the registry says", text: bullets(input.problems) },
      { title: "Your task", text: `${PACKAGES}\n${profileOf(project.target).guides.planning}`.trimEnd() },
      ...refusalSections(input.refusal),
    ],
    format: jsonReply(PackageChoice, { earlier: input.refusal?.reply }),
  });
  return { kind: "packages", choice };
}
