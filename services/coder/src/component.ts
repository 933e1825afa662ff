import {
  type CodeTask,
  type Contract,
  type Plan,
  shapeLimitsOf,
  type TaskResult,
  type TestsTask,
} from "@planmesh/contracts";
import { type Draft, filesReply, type ReplyFormat, type Section } from "@planmesh/model";
import {
  bullets,
  componentBriefing,
  diffOf,
  FileTree,
  fileBlocks,
  folderRules,
  readPlan,
  samplesSection,
  testingNeeds,
} from "@planmesh/prompts";
import { profileOf, type TargetProfile } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import CODE from "./prompts/code.md?raw";
import REVISE from "./prompts/revise.md?raw";
import TESTS from "./prompts/tests.md?raw";
import { encode, openFiles, save, type Writing } from "./saving.ts";
import { limitsAdvice, refinement, standardFor } from "./shaping.ts";

const DOCS_QUERY_CHARACTERS = 1_000;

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
    `${isEntry ? "If a test needs the module itself, import it" : "Import the component"} like this: ${profileOf(plan.target).importHint(component.tests as string, component.files[0] as string, plan.name)}`,
    ...(isEntry
      ? [`These are the acceptance tests: write them from the user's words, and start \`${plan.entry}\` as a process.`]
      : []),
    ...testingNeeds(plan, component),
    ...(keep.length > 0
      ? ["Keep the tests of requirements that have not changed, under the names that they have."]
      : []),
  ];
  return { title: "These tests", text: duties.join("\n") };
}

/**
 * What to look up for a writer before it starts: the packages that its files don't use yet, if its contract names them
 * or it is the only component that could.
 */
function docsWanted(plan: Plan, component: Contract, written: string): string {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z][a-z0-9]+/g) ?? [];
  const { id, purpose, inline, interface: declared, behaviour, notes, delegates } = component;
  const contract = [...inline, declared, purpose, ...notes, ...behaviour].join("\n");
  const isAlone = id === plan.root && Object.keys(delegates).length === 0;
  const [named, used] = [wordsOf(contract), wordsOf(written)];
  const packages = plan.packages.flatMap(wordsOf).filter((it) => (isAlone || named.includes(it)) && !used.includes(it));
  return packages.length > 0 ? `${packages.join(" ")}\n${contract}`.slice(0, DOCS_QUERY_CHARACTERS) : "";
}

export async function writeComponent(input: CodeTask | TestsTask, context: ModelTaskContext): Promise<TaskResult> {
  const { kind, component } = input;
  const plan = await readPlan(context, input.plan);
  const profile = profileOf(plan.target);
  const paths = kind === "code" ? component.files : [component.tests as string];
  const briefing = await componentBriefing(context, plan, input);
  const current = new FileTree(context, input.current);
  const open = await openFiles(current, current.paths);
  const revising = paths.some((path) => open.texts.has(path));
  const imports = input.dependencies.map(({ files }) =>
    profile.importHint(paths[0] as string, files[0] as string, plan.name),
  );
  const wanted = kind === "tests" && revising ? "" : docsWanted(plan, component, [...open.texts.values()].join("\n"));
  const docs = input.docs || (wanted && (await context.docs(wanted)));
  const formatOver = (existing: ReadonlyMap<string, string>): ReplyFormat<Writing> => {
    const format = filesReply({
      paths,
      existing,
      allowUnchanged: revising,
      check: (after) => (input.kind === "code" ? lostDefinitions(profile, input, existing, after) : []),
    });
    const draftsOf = (texts: Map<string, string>): Map<string, Draft> =>
      new Map([...texts].map(([path, text]) => [path, { text, origin: path }]));
    return { ...format, parse: (reply, refused) => encode(open, draftsOf(format.parse(reply, refused))) };
  };
  const standard = kind === "code" ? await standardFor(shapeLimitsOf(plan), open.texts) : undefined;
  const guides = [standard ? `${CODE.trim()} ${limitsAdvice(standard)}\n` : TESTS, profile.guides[kind]];

  const { texts, contents, first } = await context.ask({
    briefing,
    sections: [
      await samplesSection(context, "The user's sample files, present at these paths when tests run", input.inputs),
      ...(await folderRules(briefing.tree, paths)),
      { title: "How to write it", text: guides.join("\n").trimEnd() },
      { title: "How to import the others", text: imports.join("\n") },
      { title: "As it stands", text: fileBlocks(open.texts) },
      { title: "Documentation of the installed packages; trust it over your memory", text: docs, expendable: 2 },
      input.kind === "code" ? { title: "How it fails", text: input.failure, expendable: 1 } : testDuties(plan, input),
      { title: open.texts.size > 0 ? "Why it is revised" : "What went wrong before", text: bullets(input.reasons) },
      {
        title: "Your task",
        text: `${revising ? "Revise" : "Write"} ${paths.join(", ")}.${revising ? ` ${REVISE.trim()}` : ""}`,
      },
    ],
    mayRun: kind === "code",
    replyBytes: open.replyBytes,
    format: formatOver(open.texts),
    refine: standard && refinement(context, standard, formatOver),
  });
  const files = await save(context, contents);
  const firstDraft = first && (await save(context, first));
  const replaced = input.replaced && new FileTree(context, input.replaced);
  const before = replaced ? await replaced.texts(replaced.paths) : open.texts;
  return { kind, files, firstDraft, diff: diffOf(before, texts), strongerAvailable: context.hasStronger };
}
