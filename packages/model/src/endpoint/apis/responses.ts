import { z } from "zod";
import { Rejection } from "../faults.ts";
import {
  type Api,
  Bill,
  billedUsd,
  Count,
  cacheFields,
  InputDetails,
  messagesOf,
  type Piece,
  schemaFields,
  systemMessage,
  Text,
} from "./api.ts";

const Response = z.object({
  status: Text,
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: Text }).nullish(),
  output: z
    .array(z.object({ type: Text, content: z.array(z.object({ text: Text, refusal: Text })).nullish() }))
    .nullish(),
  usage: Bill.extend({ input_tokens: Count, output_tokens: Count, input_tokens_details: InputDetails }).nullish(),
});
type Response = z.infer<typeof Response>;

/** An event of a stream, or a whole response. */
const Event = Response.extend({ type: Text, delta: Text, response: Response.nullish() });

function endOf({ status, error, incomplete_details, usage }: Response): Piece {
  if (error || status === "failed") throw new Rejection(200, error ?? "the response failed");
  return {
    finish: incomplete_details?.reason ?? (status === "incomplete" ? "length" : status),
    isLast: true,
    usage: usage
      ? {
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cachedTokens: usage.input_tokens_details?.cached_tokens,
          cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens,
          billedUsd: billedUsd(usage),
        }
      : undefined,
  };
}

function wholeOf(response: Response): Piece {
  const joined = (type: string, field: "text" | "refusal"): string =>
    (response.output ?? [])
      .flatMap((item) => (item.type === type ? (item.content ?? []) : []))
      .map((part) => part[field] ?? "")
      .join("");
  return {
    ...endOf(response),
    text: joined("message", "text"),
    refusal: joined("message", "refusal"),
    reasoning: joined("reasoning", "text"),
  };
}

/** OpenAI's Responses API, with nothing stored at the provider. */
export const responses: Api = {
  path: "/responses",

  body(prompt, choices) {
    const { outputTokens, format, reasoningEffort } = choices;
    const enforced = format === "json_object" ? { type: format } : { type: "json_schema", ...schemaFields(choices) };
    const messages = [...systemMessage(prompt, choices), ...messagesOf(prompt, choices, "input_text")];
    return {
      input: messages.map((message) => ({ type: "message", ...message })),
      max_output_tokens: outputTokens,
      store: false,
      ...(format !== "none" && { text: { format: enforced } }),
      ...(reasoningEffort && { reasoning: { effort: reasoningEffort } }),
      ...cacheFields(choices),
    };
  },

  read(data) {
    const event = Event.safeParse(data).data;
    if (!event || event.error || event.type === "error") throw new Rejection(200, data);
    const { type, delta, response } = event;
    if (!type) return event.output ? wholeOf(event) : undefined;
    if (type === "response.output_text.delta") return { text: delta };
    if (type === "response.refusal.delta") return { refusal: delta };
    if (/^response\.reasoning\w*\.delta$/.test(type)) return { reasoning: delta };
    return response && /^response\.(completed|incomplete|failed)$/.test(type) ? endOf(response) : {};
  },
};
