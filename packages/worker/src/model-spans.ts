import type { Span } from "@planmesh/bus";
import type { Gate, Model } from "@planmesh/model";

/** Gives each model request a span, by OpenTelemetry's GenAI conventions. No text of a prompt or a reply is recorded. */
export function tracedGate(gate: Gate, task: Span | undefined, provider: Model["provider"]): Gate {
  if (!task) return gate;
  return async (request) => {
    const answer = await gate(request);
    if ("stored" in answer) return answer;
    const { permit } = answer;
    const span = task.request(`chat ${request.model}`, {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": request.model,
      "gen_ai.request.max_tokens": permit.outputTokens,
    });
    const settle: typeof permit.settle = (outcome) => {
      const { reply, usage = reply?.usage } = outcome;
      const attributes = {
        "gen_ai.response.model": reply?.model,
        "gen_ai.response.finish_reasons": reply && [reply.finish],
        "gen_ai.usage.input_tokens": usage?.inputTokens,
        "gen_ai.usage.cache_read.input_tokens": usage?.cachedTokens,
        "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWriteTokens,
        "gen_ai.usage.output_tokens": usage?.outputTokens,
      };
      span.end(attributes, reply ? undefined : usage ? "broken_off" : "no_reply");
      return permit.settle(outcome);
    };
    return { permit: { ...permit, settle } };
  };
}
