import type { TaskContext } from "@planmesh/bus";
import type { CodeMap } from "@planmesh/code-map";
import { type Contract, Plan, type Tree } from "@planmesh/contracts";
import { CACHE_POINT, type Section } from "@planmesh/model";
import { LRUCache } from "lru-cache";
import { dependenciesSection, describeContract } from "./contracts.ts";
import { FileTree } from "./file-tree.ts";
import { houseRules } from "./house-rules.ts";
import { needsFacts } from "./needs.ts";
import { revisionSection } from "./revision.ts";
import { labelled } from "./text.ts";
import { type Breadth, UserWords } from "./user-words.ts";

export interface PromptContext extends TaskContext {
  windowTokens: number;
}

/** How a prompt starts, the most widely shared text first, and all that its model may look up. */
export interface Briefing {
  sections: Section[];
  /** What the task may see, and that as the run found it. */
  tree: FileTree;
  base: FileTree;
  words: UserWords;
  /** Of `base`. */
  map?: CodeMap;
  /** A contract in words, by its id. */
  contract?(id: string): string | undefined;
}

const plans = new LRUCache<string, Plan>({ max: 32 });

export async function readPlan({ bus, task }: TaskContext, hash: string): Promise<Plan> {
  const plan = plans.get(hash) ?? (await bus.files.readJson(task.run, hash, Plan));
  plans.set(hash, plan);
  return plan;
}

/** The house rules and the user's requests, oldest first. */
export async function startBriefing(
  context: PromptContext,
  sees: Tree | undefined,
  requests: readonly string[],
): Promise<Briefing> {
  const tree = await FileTree.open(context, sees);
  const base = sees?.base ? await FileTree.open(context, { base: sees.base, overlay: {} }) : new FileTree(context, {});
  const words = new UserWords(requests, context.windowTokens);
  return {
    sections: [...(await houseRules(sees?.base ? base : tree)), ...words.sections(), CACHE_POINT],
    tree,
    base,
    words,
  };
}

/** What the plan says of the whole project. It follows the user's words, since planning changes it. */
export function planSections(plan: Plan, words: UserWords): Section[] {
  const facts = [
    `${plan.name}, in ${plan.target}.`,
    ...labelled("The language's version, whatever is said below", plan.languageVersion),
    ...labelled("Entry", plan.entry),
    ...needsFacts(plan),
    ...labelled("Packages", plan.packages.join(", ")),
    ...labelled("Packages for tests", plan.devPackages.join(", ")),
    ...labelled("Conventions", words.list("conventions", plan.conventions)),
  ];
  return [
    { title: "The project", text: facts.join("\n") },
    {
      title: "Assumptions",
      text: words.list("assumptions", plan.assumptions),
      expendable: 1,
      ifCut: "Read them with <words>assumptions</words>.",
    },
  ];
}

interface Focus {
  sees?: Tree | undefined;
  /** A request that is not in the plan yet. */
  change?: string;
  /** The contracts in hand, whose citations of the user's words the task needs. */
  citing: string;
  breadth?: Breadth;
}

/** For a task on a project that has a plan. The cited words come first, since a change leaves those as they were. */
export async function projectBriefing(context: PromptContext, plan: Plan, focus: Focus): Promise<Briefing> {
  const { sees, change, citing, breadth } = focus;
  const start = await startBriefing(context, sees, [plan.request, ...plan.changes, ...(change ? [change] : [])]);
  const { sections, words } = start;
  return { ...start, sections: [...sections, words.cited(citing, breadth), ...planSections(plan, words)] };
}

export interface About {
  sees?: Tree | undefined;
  component: Contract;
  dependencies: readonly Contract[];
  /** It works already, and is being revised for the user's latest change. */
  forChange?: boolean;
}

/** For a task on one component. It is the same for the component's writers, its debugger and its reviewer. */
export async function componentBriefing(
  context: PromptContext,
  plan: Plan,
  { sees, component, dependencies, forChange }: About,
  breadth: Breadth = component.id === plan.root && !forChange ? "all" : "cited",
): Promise<Briefing> {
  const contract = describeContract(plan, component);
  const project = await projectBriefing(context, plan, { sees, citing: contract, breadth });
  const undeclared = Object.fromEntries(dependencies.flatMap(({ id, source }) => (source ? [[id, source]] : [])));
  return {
    ...project,
    sections: [
      ...project.sections,
      CACHE_POINT,
      await dependenciesSection(dependencies, new FileTree(context, undeclared)),
      { title: `The component: ${component.id}${component.id === plan.root ? " (the root)" : ""}`, text: contract },
      ...(forChange ? [await revisionSection(project.base, plan, component, dependencies)] : []),
    ],
    contract: contractsOf(plan, [component, ...dependencies]),
  };
}

export function contractsOf(plan: Plan, contracts: readonly Contract[]): (id: string) => string | undefined {
  return (id) => {
    const contract = contracts.find((it) => it.id === id);
    return contract && describeContract(plan, contract);
  };
}
