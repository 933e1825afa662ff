import { once } from "node:events";
import { createServer } from "node:net";
import { HaltError, LIMITS, PermanentError, TransientError } from "@planmesh/contracts";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { jsonReply } from "../src/index.ts";
import { client, delta, events, openGate, refuse, scripted, TEXT } from "./harness.ts";

const HELLO = { ok: true, value: "hello" };

test("sends a minimal request with the attribution headers and the permit's cap", async () => {
  const { calls, converse } = await scripted(() => "hello");
  const { gate, settled, requests } = openGate(50);
  expect(await converse({ gate }).ask(TEXT)).toEqual(HELLO);
  expect(calls[0]).toMatchObject({ run: "run-1", task: "code", component: "counter" });
  expect(calls[0]?.body).toEqual({
    model: "scripted",
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "## Task\n\nSay hello." },
    ],
    stream: true,
    stream_options: { include_usage: true },
    max_tokens: 50,
  });
  expect(requests[0]?.inputTokensAtMost).toBeGreaterThan(Buffer.byteLength(calls[0]?.prompt ?? ""));
  const usage = { inputTokens: 8, outputTokens: 2, cachedTokens: 0, estimated: false };
  expect(settled).toEqual([{ reply: { text: "hello", finish: "stop", model: "scripted", usage } }]);
});

test("follows a redirect with the whole request", async () => {
  const moved = { status: 307, headers: { location: "/v1/chat/completions?moved" } };
  const { ask, calls } = await scripted(({ round }) => (round === 1 ? moved : "hello"));
  expect(await ask()).toEqual(HELLO);
  expect(calls[1]).toMatchObject({ body: calls[0].body, headers: { "accept-encoding": "identity" } });
});

describe("faults are thrown after one request, with the permit settled", () => {
  test.each([
    ["429", refuse(429, "Slow down"), TransientError, /429: Slow down/],
    ["503 with a page", { status: 503, body: "<h1>Down</h1>" }, TransientError, /Down/],
    ["no quota", refuse(429, "Over quota", { code: "insufficient_quota" }), HaltError, /no credit/],
    ["401", refuse(401, "Who?"), HaltError, /Set OPENAI_API_KEY/],
    ["402", refuse(402, "Pay"), HaltError, /no credit/],
    ["404 for the model", refuse(404, "The model `scripted` does not exist"), HaltError, /no model "scripted"/],
    ["404 for the route", { status: 404 }, HaltError, /\/v1/],
    ["an array as body", { status: 400, body: [{ error: { message: "API key not valid" } }] }, HaltError, /not valid/],
    ["another 400", refuse(400, "Strange input"), PermanentError, /Strange input/],
    ["an error in a 200", refuse(200, "Upstream is busy", { code: 502 }), TransientError, /502: Upstream is busy/],
    ["an error as first chunk", events([{ error: { message: "Top up", code: 402 } }]), HaltError, /Top up/],
    ["a 200 with no chunks", events([]), HaltError, /ends in \/v1/],
    ["a 200 for a wrong route", { status: 200, body: { error: "Unexpected endpoint or method." } }, HaltError, /\/v1/],
    ["a web page", { status: 200, body: "<html>", headers: { "content-type": "text/html" } }, HaltError, /\/v1/],
  ])("%s", async (_name, reply, kind, message) => {
    const { ask, calls, settled } = await scripted(() => reply);
    const error = await ask().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toMatch(message);
    expect([calls.length, settled]).toEqual([1, [{}]]);
  });

  test.each([
    [{ "retry-after": "86400" }, 86_400_000],
    [{ "retry-after-ms": "250", "retry-after": "1" }, 250],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
    [{ "retry-after": "1", "x-note": Buffer.from("東京").toString("latin1") }, 1_000],
    [{}, undefined],
  ])("the wait in %j is handed on, not slept", async (headers, retryAfterMs) => {
    const { ask } = await scripted(() => ({ status: 429, headers }));
    await expect(ask()).rejects.toMatchObject({ name: "TransientError", retryAfterMs });
  });

  test("an endpoint that is down", async () => {
    const { ask, server, settled } = await scripted(() => "");
    await server.close();
    await expect(ask()).rejects.toMatchObject({ name: "TransientError", message: expect.stringContaining(server.url) });
    expect(settled).toEqual([{}]);
  });
});

describe("a reply that is broken off is charged by estimate", () => {
  const half = delta({ content: "half a fi" });
  test.each([
    ["an error in mid-stream", events([half, { error: { message: "Provider died" } }]), {}, /Provider died/],
    ["finish reason error", events([half, delta({}, "error")]), {}, /error/],
    ["a cut connection", events([half], "cut"), {}, /broke off/],
    ["silence", events([half], "hang"), { PLANMESH_IDLE_SECONDS: "0.6" }, /PLANMESH_IDLE_SECONDS/],
    ["the total deadline", events([half], "hang"), { PLANMESH_CODER_TOTAL_SECONDS: "0.6" }, /TOTAL_SECONDS/],
  ])("%s", async (_name, reply, settings, message) => {
    const { ask, settled } = await scripted(() => reply, settings);
    await expect(ask()).rejects.toMatchObject({ name: "TransientError", message: expect.stringMatching(message) });
    expect(settled).toEqual([{ usage: { inputTokens: 41, outputTokens: 3, cachedTokens: 0, estimated: true } }]);
  });
});

test("the caller's abort is thrown as its own reason, and the request is charged", async () => {
  const controller = new AbortController();
  const { converse, settled } = await scripted(() => () => controller.abort(new Error("Stopping")));
  await expect(converse({ signal: controller.signal }).ask(TEXT)).rejects.toThrow("Stopping");
  expect(settled).toMatchObject([{ usage: { estimated: true } }]);
});

test("an abort does not wait for a proxy that never answers", async () => {
  const proxy = createServer().listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const { converse } = client({
    OPENAI_BASE_URL: "https://model.invalid/v1",
    OPENAI_API_KEY: "key",
    PLANMESH_MODEL: "any",
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
  });
  const abort = new AbortController();
  const asking = converse({ signal: abort.signal }).ask(TEXT);
  const [socket] = await once(proxy, "connection");
  abort.abort(new Error("Cancelled"));
  await expect(asking).rejects.toThrow("Cancelled");
  proxy.close();
  socket.destroy();
});

test("no echo of the key is passed on", async () => {
  const { ask, server, settled } = await scripted(({ headers, round }) =>
    round === 1 ? refuse(401, `Bad: ${headers.authorization}, sk-scr****b306`) : `key ${headers.authorization}`,
  );
  await expect(ask()).rejects.toThrow("Bad: Bearer [key], [key]");
  await ask();
  expect(JSON.stringify(settled)).not.toContain(server.environment.OPENAI_API_KEY);
});

describe("replies in other shapes", () => {
  const whole = [delta({ content: "hello" }, "stop")];
  test.each([
    ["a first chunk with no choices", events([{ choices: [], prompt_filter_results: [] }, ...whole])],
    ["reasoning in a field of its own", events([delta({ reasoning_content: "hmm", content: null }), ...whole])],
    ["content in parts", events([delta({ content: [{ type: "text", text: "hello" }] }, "stop")])],
    ["a cut after the finish reason", events(whole, "cut")],
    ["no streaming", { status: 200, body: { choices: [{ message: { content: "hello" }, finish_reason: "stop" }] } }],
  ])("%s, with missing usage estimated", async (_name, reply) => {
    const { ask, settled } = await scripted(() => reply);
    expect(await ask()).toEqual(HELLO);
    expect(settled[0]?.reply?.usage).toMatchObject({ inputTokens: 41, estimated: true });
    expect(settled[0]?.reply?.usage.outputTokens).toBeGreaterThan(0);
  });

  test("cached tokens are part of the input, and reasoning counted only in the total is output", async () => {
    const usage = {
      prompt_tokens: 90,
      completion_tokens: 2,
      total_tokens: 99,
      prompt_tokens_details: { cached_tokens: 64 },
    };
    const { ask, settled } = await scripted(() => events([...whole, { choices: [], usage }]));
    await ask();
    expect(settled[0]?.reply?.usage).toEqual({ inputTokens: 90, outputTokens: 9, cachedTokens: 64, estimated: false });
  });

  test("an endless reply is broken off and counts as cut", async () => {
    const endless = events(Array(5).fill(delta({ content: "x".repeat(90_000) })), "hang");
    const { ask, settled } = await scripted(({ round }) => (round === 1 ? endless : "hello"));
    expect(await ask()).toEqual(HELLO);
    expect(settled[0]?.reply?.finish).toBe("length");
    expect(settled[0]?.reply?.text.length).toBeLessThanOrEqual(LIMITS.replyBytes);
  });
});

describe("a refused parameter is changed once and remembered", () => {
  test.each([
    [
      "max_tokens",
      "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
      "max_completion_tokens",
    ],
    ["stream_options", 'Invalid JSON payload received. Unknown name "stream_options"', "max_tokens"],
  ])("%s", async (field, message, capField) => {
    const { converse, calls } = await scripted(({ body }) => (field in body ? refuse(400, message) : "hello"));
    const ask = () => converse({ gate: openGate().gate }).ask(TEXT);
    expect(await Promise.all([ask(), ask(), ask()])).toEqual([HELLO, HELLO, HELLO]);
    calls.length = 0;
    await ask();
    expect(calls.map((call) => call.body[capField])).toEqual([32_768]);
  });

  test.each([
    "max_tokens is too large: 16384. This model supports at most 4096 completion tokens",
    "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
    "max_tokens: 16384 > 4096, which is the maximum allowed number of output tokens",
  ])("%s", async (message) => {
    const { ask, calls, requests } = await scripted(({ round }) => (round === 1 ? refuse(400, message) : "hello"));
    expect(await ask()).toEqual(HELLO);
    expect(calls.map((call) => call.body.max_tokens)).toEqual([32_768, 4_096]);
    expect(requests.map((request) => request.call)).toEqual([0, 0]);
  });

  test("the system role", async () => {
    const { ask, calls } = await scripted(({ body }) =>
      body.messages.length > 1 ? refuse(400, "System role not supported") : "hello",
    );
    expect(await ask()).toEqual(HELLO);
    expect(calls[1]?.prompt).toBe(calls[0]?.prompt);
  });

  test("the cap is never dropped", async () => {
    const { ask, calls } = await scripted(() => refuse(400, "No max_tokens, no max_completion_tokens"));
    await expect(ask()).rejects.toThrow(PermanentError);
    expect(calls).toHaveLength(2);
  });

  test("JSON modes fall back step by step, with the shape always in the prompt", async () => {
    const { converse, calls } = await scripted(({ body }) =>
      body.response_format ? refuse(400, "This response_format type is unavailable now") : 'So: {"done": true}',
    );
    const question = { ...TEXT, format: jsonReply(z.object({ done: z.boolean() })) };
    const conversation = converse();
    expect(await conversation.ask(question)).toEqual({ ok: true, value: { done: true } });
    await conversation.ask(question);
    expect(calls.map((call) => call.body.response_format?.type)).toEqual([
      "json_schema",
      "json_object",
      undefined,
      undefined,
    ]);
    expect(calls.every((call) => call.prompt.includes("{done: boolean}"))).toBe(true);
  });

  test.each([
    [z.object({ a: z.object({ b: z.string() }) }), true],
    [z.object({ a: z.object({ b: z.string().optional() }) }), false],
    [z.object({ a: z.object({ b: z.string().default("") }) }), false],
    [z.object({ a: z.record(z.string(), z.string()) }), false],
  ])("strict mode only where the schema allows it (%#)", async (schema, strict) => {
    const { ask, calls } = await scripted(() => '{"a": {"b": "c"}}');
    await ask({ ...TEXT, format: jsonReply(schema) });
    expect(calls[0]?.body.response_format?.json_schema?.strict).toBe(strict);
  });
});
