import { type Contract, type Plan, requirementText } from "@planmesh/contracts";
import type { Section } from "@planmesh/model";
import type { FileTree } from "./file-tree.ts";
import { bullets, fitting, labelled } from "./text.ts";

const SOURCE_CHARACTERS = 8_000;
/** For the examples of all a component's dependencies, in equal shares. */
const EXAMPLE_CHARACTERS = 4_000;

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
    ...labelled("Owner", contract.owner === "user" ? "the user; it can't be changed" : undefined),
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

/** What a component may import. `sources` holds, by id, the modules of those that declare no interface. */
export async function dependenciesSection(dependencies: readonly Contract[], sources: FileTree): Promise<Section> {
  const described = dependencies.map(async ({ id, purpose, files, behaviour, interface: declared }) => {
    const examples = fitting(behaviour, EXAMPLE_CHARACTERS / dependencies.length, ({ length }) => length);
    const more = behaviour.length - examples.length;
    const source = await sources.text(id);
    return [
      `### ${id} (${files[0]}): ${purpose}`,
      (source?.slice(0, SOURCE_CHARACTERS) ?? declared).trimEnd(),
      source && source.length > SOURCE_CHARACTERS && `…<read>${files[0]}</read> has the rest.`,
      bullets(more > 0 ? [...examples, `${more} more examples. Read them with <contract>${id}</contract>.`] : examples),
    ]
      .filter(Boolean)
      .join("\n");
  });
  return { title: "Components that it may import", text: (await Promise.all(described)).join("\n\n"), expendable: 1 };
}
