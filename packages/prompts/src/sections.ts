import type { TaskContext } from "@planmesh/bus";
import { type Contract, type Manifest, Plan, type Refusal, requirementText } from "@planmesh/contracts";
import type { Section } from "@planmesh/model";
import { profileOf } from "@planmesh/targets";
import { decodeText } from "@planmesh/text";
import { LRUCache } from "lru-cache";
import { mostRelevant, passagesOf } from "./relevance.ts";

// The parts that prompts share. Each is bounded, so that a prompt does not grow with the project.

/** How much of the user's words a prompt holds, in characters. */
const REACHES = {
  /** For the root, and for whoever divides the work: an omission there is an omission everywhere below. */
  wide: { request: 40_000, lists: 4_000, examples: 4_000 },
  usual: { request: 5_000, lists: 2_000, examples: 4_000 },
  /** For a change to what works already: only what bears on the change. */
  narrow: { request: 2_000, lists: 500, examples: 1_500 },
  /** For whoever plans that change, and must see each assumption that it could overturn. */
  overturning: { request: 2_000, lists: 4_000, examples: 0 },
};
export type Reach = keyof typeof REACHES;

const CONVENTION_CHARACTERS = 5_000;
const SAMPLE_FILES = 8;
const SOURCE_CHARACTERS = 8_000;

const plans = new LRUCache<string, Plan>({ max: 32 });

export async function readPlan({ bus, task }: TaskContext, hash: string): Promise<Plan> {
  const plan = plans.get(hash) ?? (await bus.files.readJson(task.run, hash, Plan));
  plans.set(hash, plan);
  return plan;
}

export async function readTexts({ bus, task }: TaskContext, files: Manifest): Promise<Map<string, string>> {
  const contents = await bus.files.readAll(task.run, files);
  return new Map([...contents].map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]));
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function labelled(label: string, text: string | undefined): string[] {
  return text?.trim() ? [`${label}:${text.includes("\n") || text.startsWith("- ") ? "\n" : " "}${text.trimEnd()}`] : [];
}

export function fileBlocks(files: ReadonlyMap<string, string>): string {
  return [...files]
    .map(([path, text]) => `<file path="${path}">\n${text}${text.endsWith("\n") ? "" : "\n"}</file>`)
    .join("\n");
}

/** The start of each of the user's files. */
export async function samplesSection(
  context: TaskContext,
  title: string,
  files: Manifest,
  characters = 1_500,
): Promise<Section> {
  const paths = Object.keys(files).sort();
  const shown = Object.fromEntries(paths.slice(0, SAMPLE_FILES).map((path) => [path, files[path] as string]));
  const samples = [...(await context.bus.files.readAll(context.task.run, shown))].map(([path, bytes]) => {
    const text = decodeText(bytes.subarray(0, characters * 4));
    if (text.includes("\0")) return `${path} (${bytes.length} bytes, not text)`;
    const cut = text.length > characters ? `, of which this is the start` : "";
    return `${path} (${bytes.length} bytes${cut}):\n${text.slice(0, characters)}`;
  });
  const more = paths.length > SAMPLE_FILES ? [`…and ${paths.length - SAMPLE_FILES} more files.`] : [];
  return { title, text: [...samples, ...more].join("\n\n"), expendable: 4 };
}

/** The user's words, assumptions and conventions: whole while short, else what bears on `query`. */
export function projectSections(plan: Plan, query: string, reach: Reach = "usual"): Section[] {
  const { request: characters, lists } = REACHES[reach];
  const facts = [
    `${plan.name}, in ${plan.target}.`,
    ...labelled("Entry", plan.entry),
    ...labelled("Packages", plan.packages.join(", ")),
    ...labelled("Packages for tests", plan.devPackages.join(", ")),
    ...labelled("Conventions", bullets(mostRelevant(plan.conventions, query, CONVENTION_CHARACTERS))),
  ];
  const whole = plan.request.length <= characters;
  // A request's opening tends to hold the rules for all the rest.
  const request = whole ? plan.request : mostRelevant(passagesOf(plan.request), query, characters, [0]).join("\n");
  const recent = plan.changes
    .slice(-1)
    .flatMap((change) => mostRelevant(passagesOf(change), query, REACHES.usual.request).join("\n"));
  const changes = [...mostRelevant(plan.changes.slice(0, -1), query, lists), ...recent];
  return [
    { title: "The project", text: facts.join("\n") },
    {
      title: whole ? "What the user asked for" : "What the user asked for (the passages that bear on this)",
      text: request,
      expendable: 3,
    },
    { title: "What the user asked for later (the later wins)", text: bullets(changes), expendable: 2 },
    { title: "Assumptions", text: bullets(mostRelevant(plan.assumptions, query, lists)), expendable: 3 },
  ];
}

/** A contract in full, with the text of its requirements. */
export function describeContract(plan: Plan, contract: Contract): string {
  const requirements = contract.covers.map((id) => {
    const requirement = plan.requirements[id] ?? "";
    const byReview = typeof requirement !== "string" && requirement.verify === "review";
    return `${id}: ${requirementText(requirement)}${byReview ? " (checked by review; it needs no test)" : ""}`;
  });
  return [
    ...labelled("Purpose", contract.purpose),
    ...labelled("Kind", contract.kind),
    ...labelled("Owner", contract.owner && "the user; it can't be changed"),
    ...labelled("Files", contract.files.join(", ")),
    ...labelled("Tests", contract.tests),
    ...labelled("Requirements", bullets(requirements)),
    ...labelled("Does itself", bullets(contract.inline)),
    ...labelled("Delegates to", Object.keys(contract.delegates).join(", ")),
    ...labelled("Uses", contract.uses.join(", ")),
    ...labelled("Interface", contract.interface),
    ...labelled("Behaviour", bullets(contract.behaviour)),
    ...labelled("Notes", bullets(contract.notes)),
  ].join("\n");
}

/** What the file `from` may import, with those of their examples that are in `examples`. */
async function dependenciesSection(
  context: TaskContext,
  plan: Plan,
  dependencies: readonly Contract[],
  { from, examples }: { from: string; examples: readonly string[] },
): Promise<Section> {
  const undeclared = Object.fromEntries(dependencies.flatMap(({ id, source }) => (source ? [[id, source]] : [])));
  const sources = await readTexts(context, undeclared);
  const described = dependencies.map((dependency) =>
    [
      `### ${dependency.id}: ${dependency.purpose}`,
      profileOf(plan.target).importHint(from, dependency.files[0] as string),
      (sources.get(dependency.id)?.slice(0, SOURCE_CHARACTERS) ?? dependency.interface).trimEnd(),
      bullets(dependency.behaviour.filter((example) => examples.includes(example))),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  return { title: "Components that it may import", text: described.join("\n\n"), expendable: 1 };
}

export interface About {
  component: Contract;
  dependencies: readonly Contract[];
  /** It works already, and is being revised for the user's latest change. */
  forChange?: boolean;
}

export interface Emphasis {
  /** The file whose imports are spelt out. The default is the module. */
  from?: string | undefined;
  /** How many of its dependencies' examples are shown. */
  examples?: "none" | "some" | "all";
  reach?: Reach;
}

/** The project, the dependencies and the component itself, in that order: the most widely shared text first. */
export async function componentSections(
  context: TaskContext,
  plan: Plan,
  { component, dependencies, forChange }: About,
  emphasis: Emphasis = {},
): Promise<Section[]> {
  const isRoot = component.id === plan.root;
  const {
    from = component.files[0] as string,
    examples = "some",
    reach = forChange ? "narrow" : isRoot ? "wide" : "usual",
  } = emphasis;
  const contract = describeContract(plan, component);
  const query = (forChange && plan.changes.at(-1)) || contract;
  const room = { none: 0, some: REACHES[reach].examples, all: Number.POSITIVE_INFINITY }[examples];
  const shown = mostRelevant(
    dependencies.flatMap(({ behaviour }) => behaviour),
    query,
    room,
  );
  return [
    ...projectSections(plan, query, reach),
    await dependenciesSection(context, plan, dependencies, { from, examples: shown }),
    { title: `The component: ${component.id}${isRoot ? " (the root)" : ""}`, text: contract },
  ];
}

export function refusalSections(refusal: Refusal | undefined): Section[] {
  if (!refusal) return [];
  return [
    { title: "Your earlier answer", text: refusal.reply, expendable: 5 },
    { title: "Why it was refused; send it again whole, corrected", text: bullets(refusal.reasons) },
  ];
}
