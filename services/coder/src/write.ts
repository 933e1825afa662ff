import type { CodeTask, Plan, TaskResult, TestsTask } from "@planmesh/contracts";
import { filesReply, type Section } from "@planmesh/model";
import { bullets, componentSections, fileBlocks, readPlan, readTexts, samplesSection } from "@planmesh/prompts";
import { profileOf, type TargetProfile } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { diffOf } from "./diff.ts";
import CODE from "./prompts/code.md?raw";
import REPLY from "./prompts/reply.md?raw";
import REVISE from "./prompts/revise.md?raw";
import TESTS from "./prompts/tests.md?raw";

/** Refuses a revision that has lost what the interface declares and the file had. The earlier version then stays. */
function lostDefinitions(
  profile: TargetProfile,
  { component }: CodeTask,
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): string[] {
  const module = component.files[0] as string;
  const names = (text = ""): string[] => profile.definedNames(module, text);
  const [declared, kept] = [names(component.interface), names(after.get(module))];
  const lost = names(before.get(module)).filter((name) => declared.includes(name) && !kept.includes(name));
  return lost.length > 0
    ? [`${module} has lost ${lost.join(", ")}. A <file> replaces the whole file, so it must hold everything.`]
    : [];
}

function testDuties(plan: Plan, { component, keep }: TestsTask): Section {
  const isEntry = component.id === plan.root && plan.entry;
  const duties = [
    `Import the component like this: ${profileOf(plan.target).importHint(component.tests as string, component.files[0] as string)}`,
    ...(isEntry
      ? [`These are the acceptance tests: write them from the user's words, and start \`${plan.entry}\` as a process.`]
      : []),
    ...(keep.length > 0
      ? ["Keep the tests of requirements that have not changed, under the names that they have."]
      : []),
  ];
  return { title: "These tests", text: duties.join("\n") };
}

/** Code and tests are separate tasks, and the task for the tests holds nothing of the code. */
export async function write(input: CodeTask | TestsTask, context: ModelTaskContext): Promise<TaskResult> {
  const { kind, component } = input;
  const plan = await readPlan(context, input.plan);
  const profile = profileOf(plan.target);
  const paths = kind === "code" ? component.files : [component.tests as string];
  const existing = await readTexts(context, input.current);
  const revising = paths.some((path) => existing.has(path));

  const texts = await context.ask({
    instructions: [kind === "code" ? CODE : TESTS, profile.guides[kind], REPLY].join("\n"),
    sections: [
      ...(await componentSections(context, plan, input, { from: paths[0] })),
      await samplesSection(context, "The user's sample files, present at these paths when tests run", input.inputs),
      { title: "Documentation of the installed packages; trust it over your memory", text: input.docs, expendable: 2 },
      { title: "As it stands", text: fileBlocks(existing) },
      input.kind === "code" ? { title: "How it fails", text: input.failure, expendable: 1 } : testDuties(plan, input),
      { title: existing.size > 0 ? "Why it is revised" : "What went wrong before", text: bullets(input.reasons) },
      {
        title: "Your task",
        text: `${revising ? "Revise" : "Write"} ${paths.join(", ")}.${revising ? ` ${REVISE}` : ""}`,
      },
    ],
    format: filesReply({
      paths,
      existing,
      allowUnchanged: revising,
      check: (after) => (input.kind === "code" ? lostDefinitions(profile, input, existing, after) : []),
    }),
  });
  // A file that was left alone keeps its very bytes.
  const changed = new Map([...texts].filter(([path, text]) => text !== existing.get(path)));
  const stored = { ...input.current, ...(await context.bus.files.write(context.task.run, changed)) };
  const files = Object.fromEntries(paths.map((path) => [path, stored[path] as string]));
  return { kind, files, diff: diffOf(existing, texts), strongerAvailable: context.hasStronger };
}
