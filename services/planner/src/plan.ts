import {
  Id,
  type InputFor,
  PackageChoice,
  PlanDraft,
  Questions,
  Requirement,
  type TaskResult,
} from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import {
  bullets,
  CONTRACT_ADVICE,
  projectSections,
  readPlan,
  refusalSections,
  samplesSection,
} from "@planmesh/prompts";
import { profileOf, TARGET_NAMES } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { z } from "zod";
import ASK from "./prompts/ask.md?raw";
import PACKAGES from "./prompts/packages.md?raw";
import PLAN from "./prompts/plan.md?raw";

type Input<Kind> = Extract<InputFor<"planner">, { kind: Kind }>;

function targetGuides(target: string | undefined): string {
  if (target) return `The target is "${target}". ${profileOf(target).guides.planning}`;
  const guides = TARGET_NAMES.map((name) => `### "${name}"\n${profileOf(name).guides.planning}`);
  return [`Take the target that the user names, or else the one that suits the job.`, ...guides].join("\n\n");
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
  const reply = await context.ask({
    instructions: [PLAN, CONTRACT_ADVICE, targetGuides(target), ...(mayAsk ? [ASK] : [])].join("\n"),
    sections: [
      { title: "The request", text: request },
      await samplesSection(context, "The user's sample files, present when tests run", input.inputs, 3_000),
      await samplesSection(context, "The user's own tests, which must pass as they are", input.acceptance, 8_000),
      { title: "Paths that are taken", text: input.taken.slice(0, 100).join(", "), expendable: 5 },
      {
        title: "The user's answers; put each into the requirements, since nobody else sees them",
        text: bullets(answers.map(({ question, answer }) => `${question} → ${answer}`)),
      },
      ...refusalSections(refusal),
    ],
    format: jsonReply(mayAsk ? z.union([Draft, Questions]) : Draft),
  });
  return "questions" in reply ? { kind: "questions", ...reply } : { kind: "plan", draft: reply };
}

export async function choosePackages(input: Input<"packages">, context: ModelTaskContext): Promise<TaskResult> {
  const project = await readPlan(context, input.plan);
  const choice = await context.ask({
    instructions: `${PACKAGES}\n${profileOf(project.target).guides.planning}`,
    sections: [
      ...projectSections(project, input.problems.join("\n")),
      { title: "What the registry says", text: bullets(input.problems) },
      ...refusalSections(input.refusal),
    ],
    format: jsonReply(PackageChoice),
  });
  return { kind: "packages", choice };
}
