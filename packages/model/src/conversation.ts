import { HaltError, type ModelReply, PermanentError } from "@planmesh/contracts";
import { type Answer, BadReply, type Conversation, type ModelQuery, type ReplyFormat, type Stop } from "./asking.ts";
import { LookUpTurns } from "./look-up-turns.ts";
import { shorten, type Turn } from "./prompt.ts";
import type { ReplySource } from "./reply-sources.ts";
import { Requests } from "./requests.ts";

const REFUSALS_PER_QUERY = 3;
const REASON_BYTES = 3_000;
/** In a full window, the model's own replies are cut first, and what it looked up is among the last. */
const EXPENDABLE = { reply: Number.MAX_SAFE_INTEGER, results: 1 };

/**
 * The one loop of every role. Its course depends on the replies alone, so a redelivered task, given the stored
 * replies, walks the same call numbers and pays for none of them again.
 */
export function startConversation(
  source: ReplySource,
  onReply: (call: number, reply: ModelReply) => Promise<void>,
): Conversation {
  let calls = 0;

  async function ask<Value>(query: ModelQuery<Value>): Promise<Answer<Value>> {
    const requests = new Requests(source, query);
    const lookUps = new LookUpTurns(query.lookUps);
    const turns: Turn[] = [];
    const refused: string[] = [];
    for (;;) {
      // An enforced schema leaves no way to look up, and some providers put it ahead of the cached start.
      const reply = await requests.send(calls, turns, !query.lookUps || refused.length > 0);
      if (typeof reply === "string") return stop("window-full", reply);
      const call = calls++;
      await onReply(call, reply);
      if (reply.finish === "refusal") {
        return stop("declined", `The model declined: ${shorten(reply.text, REASON_BYTES) || "it gave no reason"}`);
      }
      const text = reply.finish === "length" ? "[cut off]" : reply.text;
      turns.push({ role: "assistant", text, expendable: EXPENDABLE.reply });

      const asked = query.lookUps?.find(text) ?? [];
      if (asked.length > 0) {
        if (lookUps.spent) return stop("look-ups-spent", `The model gave no answer: ${lookUps.spent}.`);
        turns.push({ role: "user", text: await lookUps.serve(asked, call), expendable: EXPENDABLE.results });
        continue;
      }

      const reading = read(reply, query.format, refused);
      if ("value" in reading) {
        const refined = await query.refine?.(reading.value, (asked) => followUp(requests, turns, asked));
        return { ok: true, value: refined ?? reading.value };
      }
      if (refused.push(text) === REFUSALS_PER_QUERY) {
        return stop(
          "replies-refused",
          `The model gave ${refused.length} unusable replies. The last: ${requests.cutByEndpoint ?? reading.reason}`,
        );
      }
      const tries = `This is try ${refused.length + 1} of ${REFUSALS_PER_QUERY}.`;
      turns.push({ role: "user", text: `Your reply was refused. ${reading.reason}\n\n${reading.advice} ${tries}` });
    }
  }

  async function followUp(requests: Requests, turns: Turn[], text: string): Promise<string | undefined> {
    turns.push({ role: "user", text });
    const reply = await requests.send(calls, turns, false).catch((error: unknown) => {
      if (!(error instanceof HaltError || error instanceof PermanentError)) throw error;
    });
    if (typeof reply !== "object") return undefined;
    await onReply(calls++, reply);
    turns.push({ role: "assistant", text: reply.text, expendable: EXPENDABLE.reply });
    return reply.finish === "stop" ? reply.text : undefined;
  }

  return { ask, windowTokens: async () => (await source.limits(0)).windowTokens };
}

function stop(name: Stop, unusable: string): Answer<never> {
  return { ok: false, stop: name, unusable };
}

function read<Value>(
  { text, finish, usage }: ModelReply,
  format: ReplyFormat<Value>,
  refused: readonly string[],
): { value: Value } | { reason: string; advice: string } {
  if (finish === "length") {
    const reason = `It was cut off after ${usage.outputTokens} tokens. Write a shorter one: no commentary and no repetition.`;
    return { reason, advice: "Nothing of it was kept." };
  }
  try {
    return { value: format.parse(text, refused) };
  } catch (error) {
    if (!(error instanceof BadReply)) throw error;
    const advice = (error.correctable && format.correction) || "Send a complete new reply.";
    return { reason: shorten(error.message, REASON_BYTES), advice };
  }
}
