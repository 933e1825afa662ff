import type { Span } from "@planmesh/bus";
import { expect, test } from "vitest";
import { openGate, scripted, TEXT } from "../../model/test/harness.ts";
import { tracedGate } from "../src/model-spans.ts";

test("a request by the Messages API is traced as Anthropic's, with its writes to the cache", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 20, output_tokens: 1 };
  const body = { type: "message", content: [{ text: "hello" }], stop_reason: "end_turn", usage };
  const { model, converse } = await scripted(() => ({ status: 200, body }), { PLANMESH_API: "messages" });
  const recorded = {};
  const span: Span = {
    request(_name, attributes) {
      Object.assign(recorded, attributes);
      return span;
    },
    end: (attributes) => void Object.assign(recorded, attributes),
  };
  await converse({ gate: tracedGate(openGate().gate, span, model.provider) }).ask(TEXT);
  expect(recorded).toMatchObject({
    "gen_ai.provider.name": "anthropic",
    "gen_ai.usage.input_tokens": 90,
    "gen_ai.usage.cache_read.input_tokens": 60,
    "gen_ai.usage.cache_creation.input_tokens": 20,
  });
});
