// Each mock follows the public document or source that is named above it.
import { costOf, InputError } from "@planmesh/contracts";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { listingOf } from "../src/catalog.ts";
import { CACHE_POINT, jsonReply, requirePrices } from "../src/index.ts";
import { client, delta, events, openGate, refuse, scripted, TEXT } from "./harness.ts";

const HELLO = { ok: true, value: "hello" };
const COUNT = { ...TEXT, format: jsonReply(z.object({ count: z.number() })) };
const section = (title: string) => ({ title, text: "text" });
const SHARED = {
  ...TEXT,
  sections: [section("A"), CACHE_POINT, section("B"), CACHE_POINT, CACHE_POINT, section("Task")],
};
const withUsage = (usage: object) => events([delta({ content: "hello" }, "stop"), { choices: [], usage }]);

// The types in resources/responses/responses.ts of https://github.com/openai/openai-node
describe("the Responses API", () => {
  const usage = {
    input_tokens: 90,
    output_tokens: 9,
    input_tokens_details: { cached_tokens: 60, cache_write_tokens: 20 },
  };
  const stream = (text: string, type = "response.completed", response: object = { status: "completed", usage }) =>
    events([
      { type: "response.created", response: { status: "in_progress", error: null, output: [] } },
      { type: "response.reasoning_summary_text.delta", delta: "Hmm." },
      { type: "response.output_text.delta", delta: text },
      { type: "response.output_text.done", text },
      { type, response },
    ]);
  const RESPONSES = { PLANMESH_API: "responses" };

  // https://github.com/n8n-io/n8n/issues/18352
  test("is taken up for a model that only it serves, and kept to", async () => {
    const only = refuse(404, "This model is only supported in v1/responses and not in v1/chat/completions.");
    const { converse, calls, settled } = await scripted(({ path }) =>
      path === "/v1/responses" ? stream("hello") : only,
    );
    expect([await converse().ask(TEXT), await converse({ gate: openGate().gate }).ask(TEXT)]).toEqual([HELLO, HELLO]);
    expect(calls.map(({ path }) => path)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
    const counts = { inputTokens: 90, outputTokens: 9, cachedTokens: 60, cacheWriteTokens: 20, estimated: false };
    expect(settled[1]?.reply?.usage).toEqual(counts);
  });

  test("gets its own form of the cap, the schema and the effort, and stores nothing", async () => {
    const { server, calls } = await scripted(() => stream('{"count": 1}'));
    const settings = {
      OPENAI_BASE_URL: `${server.url}/responses`,
      PLANMESH_REASONING_EFFORT: "low",
      PLANMESH_REQUEST_FIELDS: '{"text": {"verbosity": "low"}}',
    };
    await client({ ...server.environment, ...settings }).ask(COUNT);
    expect(calls[0]?.body).toEqual({
      model: "scripted",
      input: ["system", "user"].map((role) => ({ type: "message", role, content: expect.any(String) })),
      stream: true,
      store: false,
      max_output_tokens: 32_768,
      reasoning: { effort: "low" },
      text: {
        verbosity: "low",
        format: { type: "json_schema", name: "reply", strict: true, schema: expect.anything() },
      },
    });
  });

  test("without streaming gives the message and not the reasoning", async () => {
    const output = [
      { type: "reasoning", content: [{ type: "reasoning_text", text: "Hmm." }] },
      { type: "message", content: [{ type: "output_text", text: "hello" }] },
    ];
    const { ask } = await scripted(
      () => ({ status: 200, body: { status: "completed", error: null, output } }),
      RESPONSES,
    );
    expect(await ask()).toEqual(HELLO);
  });

  test.each([
    ["max_output_tokens", "replies-refused"],
    ["content_filter", "declined"],
  ])("a reply that is incomplete for %s is not used", async (reason, stop) => {
    const incomplete = stream("hel", "response.incomplete", { status: "incomplete", incomplete_details: { reason } });
    expect(await (await scripted(() => incomplete, RESPONSES)).ask()).toMatchObject({ ok: false, stop });
  });

  test.each([
    stream("hel", "response.failed", { status: "failed", error: { code: "server_error", message: "It broke" } }),
    events([{ type: "error", code: "server_error", message: "It broke" }]),
  ])("a failure in the stream is the endpoint's (%#)", async (reply) => {
    const { ask } = await scripted(() => reply, RESPONSES);
    await expect(ask()).rejects.toMatchObject({ name: "TransientError", message: expect.stringContaining("It broke") });
  });
});

// The types in resources/messages/messages.ts of https://github.com/anthropics/anthropic-sdk-typescript
test("the Messages API gets its own key header and markers, and its counts of input are added up", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 20, output_tokens: 1 };
  const reply = events([
    { type: "message_start", message: { content: [], usage } },
    { type: "content_block_delta", delta: { type: "thinking_delta", thinking: "Hmm." } },
    { type: "content_block_delta", delta: { type: "text_delta", text: "hello" } },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { input_tokens: null, output_tokens: 9 } },
    { type: "message_stop" },
  ]);
  const { ask, calls, settled, server } = await scripted(() => reply, { PLANMESH_API: "messages" });
  expect(await ask(SHARED)).toEqual(HELLO);
  const [{ path, headers, body }] = calls;
  const key = server.environment.OPENAI_API_KEY;
  expect([path, headers["x-api-key"], headers.authorization]).toEqual(["/v1/messages", key, undefined]);
  expect(body).toMatchObject({ system: "Be brief.", max_tokens: 32_768 });
  expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(2);
  const counts = { inputTokens: 90, outputTokens: 9, cachedTokens: 60, cacheWriteTokens: 20, estimated: false };
  expect(settled[0]?.reply?.usage).toEqual(counts);
});

describe("cache markers", () => {
  test.each([
    // https://openrouter.ai/docs/client-sdks/typescript/models/anthropiccachecontroldirective
    ["anthropic/claude-sonnet-4.5", { cache_control: { type: "ephemeral" } }, undefined],
    // prompt_cache_options, in resources/chat/completions/completions.ts of https://github.com/openai/openai-node
    ["gpt-5.6", { prompt_cache_breakpoint: { mode: "explicit" } }, { mode: "explicit" }],
  ])("end the shared parts for %s, and the latest turn", async (model, marker, options) => {
    const { ask, calls } = await scripted(({ round }) => (round === 1 ? "no" : '{"count": 1}'), {
      PLANMESH_MODEL: model,
    });
    await ask({ ...SHARED, format: COUNT.format });
    expect(calls[0]?.body.messages[1]?.content).toEqual([
      { type: "text", text: "## A\n\ntext", ...marker },
      { type: "text", text: "\n\n## B\n\ntext", ...marker },
      { type: "text", text: expect.stringMatching(/^\n\n## Task/) },
    ]);
    expect(calls[0]?.body.prompt_cache_options).toEqual(options);
    expect(calls[1]?.body.messages.slice(2).map(({ content }) => content)).toMatchObject(["no", [marker]]);
  });

  test.each([{ PLANMESH_MODEL: "gpt-5.5" }, { PLANMESH_MODEL: "claude-x", PLANMESH_CACHE_MARKERS: "none" }])(
    "are not sent with %j",
    async (settings) => {
      const { ask, calls } = await scripted(() => "hello", settings);
      await ask(SHARED);
      expect(calls[0]?.body.messages[1]?.content).toBe("## A\n\ntext\n\n## B\n\ntext\n\n## Task\n\ntext");
    },
  );

  test("that are refused are left out, and the text stays the same", async () => {
    const { ask, calls } = await scripted(
      ({ body }) =>
        JSON.stringify(body).includes("cache_control") ? refuse(400, "Unknown field cache_control") : "hello",
      { PLANMESH_CACHE_MARKERS: "anthropic" },
    );
    expect([await ask(SHARED), calls.length, calls[1]?.prompt]).toEqual([HELLO, 2, calls[0]?.prompt]);
  });
});

describe("prices", () => {
  async function costWith(settings: Record<string, string>, usage: object) {
    const { ask, requests, settled } = await scripted(() => withUsage(usage), settings);
    await ask();
    return costOf(settled[0].reply.usage, requests[0]?.price);
  }
  // ChatUsage, in models/chatusage.js of the npm package @openrouter/sdk
  const usage = {
    prompt_tokens: 1e6,
    completion_tokens: 1e6,
    prompt_tokens_details: { cached_tokens: 5e5, cache_write_tokens: 4e5 },
  };
  const byok = { cost: 0.5, is_byok: true, cost_details: { upstream_inference_cost: 10 } };

  test.each([
    ["a write at its own price", { PLANMESH_PRICE: "10,20,1,30" }, {}, 1 + 0.5 + 12 + 20],
    // https://developers.openai.com/api/docs/guides/prompt-caching
    ["a write at a quarter more than input", { PLANMESH_PRICE: "10,20,1" }, {}, 1 + 0.5 + 5 + 20],
    ["the endpoint's bill", { PLANMESH_MODEL: "gpt-4o" }, { cost: 0.95 }, 0.95],
    ["its fee and the provider's bill", {}, byok, 10.5],
    ["the user's price, over a bill and the list", { PLANMESH_MODEL: "gpt-4o", PLANMESH_PRICE: "0,1" }, { cost: 9 }, 1],
    ["none", {}, {}, null],
  ])("%s", async (_name, settings, bill, cost) => {
    expect(await costWith(settings, { ...usage, ...bill })).toBe(cost);
  });

  test("a well-known model's price and window need no setting", async () => {
    const { converse, requests } = await scripted(() => "hello", { PLANMESH_MODEL: "gpt-4" });
    await converse().ask(TEXT);
    expect([requests[0]?.price, await converse().windowTokens()]).toEqual([{ input: 30, output: 60 }, 8_192]);
  });

  test("the list knows providers by address, dearer long prompts, and no look-alike", async () => {
    const { price, isHosted } = await listingOf("https://api.anthropic.com/v1", "claude-sonnet-4-5");
    const cost = (inputTokens: number) =>
      costOf({ inputTokens, outputTokens: 0, cachedTokens: 0, estimated: false }, price);
    expect([isHosted, price?.cacheWrite, cost(100_000), cost(300_000)]).toEqual([true, 3.75, 0.3, 1.8]);
    expect((await listingOf("http://localhost:11434/v1", "deepseek-r1:32b")).price).toBeUndefined();
  });

  test("a cost budget needs a price or a bill, before the start", async () => {
    const billing = await scripted(() => withUsage({ prompt_tokens: 40, completion_tokens: 4, cost: 0.0002 }));
    const { environment } = billing.server;
    expect([await requirePrices({ ...environment, PLANMESH_MODEL: "gpt-4o" }), billing.calls]).toEqual([{}, []]);
    const worker = client({ ...environment, ...(await requirePrices(environment)) });
    expect(billing.calls).toHaveLength(1);
    await worker.ask();
    expect(worker.requests[0]?.price).toEqual({ input: 5, output: 50 });

    const { server } = await scripted(() => "OK");
    const stronger = { PLANMESH_PRICE: "1,2", PLANMESH_STRONGER_MODEL: "large" };
    await expect(requirePrices(server.environment)).rejects.toThrow(InputError);
    await expect(requirePrices({ ...server.environment, ...stronger })).rejects.toThrow("price of large is unknown");
  });
});
