import { InputError } from "@planmesh/contracts";
import { type Context, commandLine } from "../context.ts";
import { counted, firstLine, indented } from "../display/words.ts";
import { EXIT } from "../exit.ts";
import { type System, withSystem } from "../system/system.ts";

const ACTIONS = ["list", "show", "replay", "drop"] as const;

async function look({ flags, output }: Context, { client }: System, letter: string | undefined): Promise<void> {
  const { letters } = await client.query("letters", { letter, run: flags.run });
  const [first] = letters;
  if (letter && first) {
    const { id, subject, deliveries, time, error, message } = first;
    output.answer(first, () => [
      [["bold", id]],
      `${subject}, at ${time}, on delivery ${deliveries}`,
      "",
      error,
      "",
      indented(message),
    ]);
    return;
  }
  output.answer({ letters }, () =>
    first
      ? letters.map(({ id, subject, error }) => `${id}  ${subject}  ${firstLine(error)}`)
      : ["There are no dead letters."],
  );
}

export async function dlq(context: Context, [word, letter]: string[]): Promise<number> {
  const { run, all } = context.flags;
  const action = ACTIONS.find((known) => known === word);
  if (!action) throw new InputError(`dlq can ${ACTIONS.join(", ")}; not "${word}".`);
  if (action === "show" && !letter) throw new InputError("Name the letter to show. List them with: planmesh dlq list");
  if (action === "drop" && !letter && !run && !all)
    throw new InputError("Name a letter to drop, or give --run RUN or --all.");
  await withSystem(context, "joining", async (system) => {
    if (action === "list" || action === "show") return look(context, system, letter);
    const letters = await system.client.settleLetters(action, { letter, run, all: !letter && !run });
    const next = system.isOwn && letters.length > 0 ? [`Continue with: ${commandLine(context, "build")}`] : [];
    context.output.answer({ letters }, () => [
      `${action === "replay" ? "Replayed" : "Dropped"} ${counted(letters.length, "dead letter")}.`,
      ...next,
    ]);
  });
  return EXIT.done;
}
