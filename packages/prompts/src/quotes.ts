import type { ChangeInHand } from "@planmesh/contracts";
import type { Briefing } from "./briefing.ts";

/** A shorter line, such as `return None`, gives nothing away. */
const TELLING_CHARACTERS = 16;

const squeezed = (text: string): string => text.replaceAll(/\s+/g, " ");

/** Finds where a text for the test writer quotes a new line of the code, which neither the user nor the planner wrote. */
export async function quoteFinder(
  { tree, base }: Briefing,
  { steps, text: request }: ChangeInHand,
): Promise<(text: string) => string[]> {
  const files = steps.flatMap((step) => step.files);
  const intents = steps.map(({ intent }) => intent);
  const known = squeezed([request, ...intents, ...(await base.texts(files)).values()].join("\n"));
  const lines = [...(await tree.texts(files)).values()].flatMap((text) => text.split("\n"));
  const added = [
    ...new Set(
      lines.map((line) =>
        squeezed(line)
          .trim()
          .replace(/ ?[:;,{]$/, ""),
      ),
    ),
  ];
  return (text) =>
    added
      .filter((line) => line.length >= TELLING_CHARACTERS && squeezed(text).includes(line) && !known.includes(line))
      .map((line) => `The test writer must not see the new code, and you quote "${line}". Speak only of behaviour.`);
}
