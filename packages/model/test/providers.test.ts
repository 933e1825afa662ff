// Each mock follows the public document, source or report that is named above it.
import type { ServerResponse } from "node:http";
import { HaltError } from "@planmesh/contracts";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import type { Call, Handler } from "../../../test/support/scripted-model.ts";
import { diagnoseEndpoint, jsonReply, modelSettings } from "../src/index.ts";
import { ownMemory } from "../src/lessons.ts";
import { client, delta, events, openGate, refuse, scripted, TEXT } from "./harness.ts";

const HELLO = { ok: true, value: "hello" };
const COUNT = { ...TEXT, format: jsonReply(z.object({ count: z.number() })) };
const counted = (text: string, finish: string | undefined, prompt_tokens: number, completion_tokens: number) =>
  events([delta({ content: text }, finish), { choices: [], usage: { prompt_tokens, completion_tokens } }]);
const capOf = ({ body }: Call) => body.max_tokens ?? body.max_completion_tokens ?? 0;
const sizeOf = (call: Call) => Math.ceil(call.prompt.length / 4) + capOf(call);
const withText = (text: string) => ({ ...TEXT, sections: [{ title: "Diff", text, expendable: 1 }] });

/** Asks twice, by two workers that share only a memory. Gives the requests of each. */
async function twoWorkers(handler: Handler, query: Parameters<ReturnType<typeof client>["ask"]>[0] = TEXT) {
  const { server, converse, calls, settled } = await scripted(handler);
  const memory = ownMemory();
  const answers = [await converse({ memory }).ask(query)];
  const first = calls.splice(0);
  answers.push(await client(server.environment).converse({ memory }).ask(query));
  expect(answers[1]).toEqual(answers[0]);
  return { answer: answers[0], first, second: calls, settled };
}

// https://openrouter.ai/docs/use-cases/reasoning-tokens: some models return no reasoning, and it counts as output.
describe("a reasoning model", () => {
  test.each([
    ["before its headers", (_response: ServerResponse) => {}],
    ["after an empty first chunk", events([delta({ role: "assistant", content: "" })], "hang")],
    ["after a summary of its thoughts", events([delta({ reasoning: "Hmm." })], "hang")],
  ])("may be silent %s until the total deadline", async (_name, reply) => {
    const { ask } = await scripted(() => reply, { PLANMESH_IDLE_SECONDS: "0.01", PLANMESH_TOTAL_SECONDS: "0.4" });
    await expect(ask()).rejects.toThrow(/did not finish its reply in 0.4 s/);
  });

  test("is waited for while it thinks for ten minutes", async () => {
    const { ask } = await scripted(() => {
      vi.advanceTimersByTime(600_000);
      return "hello";
    });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    expect(await ask()).toEqual(HELLO);
  });

  const needing = (tokens: number) => (call: Call) =>
    capOf(call) > tokens ? counted("hello", "stop", 10, tokens) : counted("", "length", 10, capOf(call));

  test("has room for 20,000 tokens at once", async () => {
    const { answer, first } = await twoWorkers(needing(20_000));
    expect([answer, first.length]).toEqual([HELLO, 1]);
  });

  test("that needs more pays for one empty reply, and only once", async () => {
    const { first, second } = await twoWorkers(needing(40_000));
    expect([first.map(capOf), second.map(capOf)]).toEqual([[32_768, 65_536], [65_536]]);
  });

  test("under too low a cap of the user's is told from one that writes too much", async () => {
    const { ask } = await scripted(needing(900), { PLANMESH_OUTPUT_TOKENS: "500" });
    expect(await ask()).toMatchObject({
      unusable: expect.stringMatching(/Reasoning used up .*PLANMESH_OUTPUT_TOKENS/),
    });
  });

  // https://github.com/weave-os/router/pull/589
  test("passes doctor, also where a spent cap is an error", async () => {
    const spent = refuse(400, "Could not finish the message because max_tokens or model output limit was reached.");
    const { server } = await scripted((call) => (capOf(call) < 2_000 ? spent : "OK"));
    expect(await diagnoseEndpoint(server.environment, "coder")).toMatchObject({ ok: true });
  });
});

describe("a role's own request fields", () => {
  const settings = {
    PLANMESH_REASONING_EFFORT: "low",
    PLANMESH_CODER_REASONING_EFFORT: "High",
    PLANMESH_CODER_REQUEST_FIELDS: '{"temperature": 0.2, "provider": {"sort": "price"}, "stream_options": null}',
  };

  test("are sent, and null takes one of Planmesh's out", async () => {
    const { ask, calls } = await scripted(() => "hello", settings);
    await ask();
    expect(calls[0]?.body).toMatchObject({ reasoning_effort: "high", temperature: 0.2, provider: { sort: "price" } });
    expect(calls[0]?.body).not.toHaveProperty("stream_options");
    expect(modelSettings(settings, "planner")).toMatchObject({ reasoningEffort: "low" });
    expect(modelSettings(settings, "planner").requestFields).toEqual({});
  });

  test.each([
    ["Unsupported value: 'temperature' does not support 0.2 with this model.", "PLANMESH_CODER_REQUEST_FIELDS"],
    ["Unrecognized request argument supplied: reasoning_effort", "PLANMESH_CODER_REASONING_EFFORT"],
  ])("that are refused halt the run and name the setting: %s", async (message, name) => {
    const { ask } = await scripted(() => refuse(400, message), settings);
    await expect(ask()).rejects.toMatchObject({ name: "HaltError", message: expect.stringContaining(name) });
  });

  test.each([
    [{ PLANMESH_REQUEST_FIELDS: "temperature=0" }, /must be a JSON object/],
    [{ PLANMESH_REQUEST_FIELDS: '{"max_tokens": 5}' }, /PLANMESH_OUTPUT_TOKENS/],
    [{ PLANMESH_API: "response" }, /chat, responses, messages/],
    [{ PLANMESH_CODER_HEADERS: "token" }, /Name: value/],
  ])("%j is refused", (environment, message) => {
    expect(() => modelSettings(environment, "coder")).toThrow(message);
  });
});

// https://github.com/continuedev/continue/issues/8209 has the status and the message.
test("a model that may not stream is asked without, from then on", async () => {
  const message = "Your organization must be verified to stream this model.";
  const whole = { choices: [{ message: { content: "hello" }, finish_reason: "stop" }] };
  const { answer, first, second } = await twoWorkers(({ body }) =>
    body.stream ? refuse(400, message, { param: "stream", code: "unsupported_value" }) : { status: 200, body: whole },
  );
  expect([answer, first.length, second.length]).toEqual([HELLO, 2, 1]);
  expect(second[0]?.body).not.toHaveProperty("stream_options");
});

describe("a limit on a request's size is met, and remembered", () => {
  test.each([
    // https://github.com/TheR1D/shell_gpt/issues/653
    [
      7_000,
      refuse(429, "Request too large for m in organization o on tokens per min (TPM): Limit 7000, Requested 17000."),
    ],
    // vllm/renderers/params.py in https://github.com/vllm-project/vllm
    [8_192, refuse(400, "max_tokens=32768 cannot be greater than max_model_len=max_total_tokens=8192.")],
    [9_000, { status: 413 }],
  ])("%i", async (limit, refusal) => {
    const handler = (call: Call) => (sizeOf(call) > limit ? refusal : "hello");
    const { answer, second } = await twoWorkers(handler, withText("line ".repeat(10_000)));
    expect([answer, second.length]).toEqual([HELLO, 1]);
    expect(sizeOf(second[0])).toBeGreaterThan(limit / 2);
  });

  test("until the user sets another window", async () => {
    const { server, converse } = await scripted((call) =>
      sizeOf(call) > 8_192 ? refuse(400, "This model's maximum context length is 8192 tokens.") : "hello",
    );
    const memory = ownMemory();
    await converse({ memory }).ask(TEXT);
    expect(await converse({ memory }).windowTokens()).toBe(8_192);
    const raised = client({ ...server.environment, PLANMESH_CONTEXT_TOKENS: "32768" });
    expect(await raised.converse({ memory }).windowTokens()).toBe(32_768);
  });

  test("but a minute's limit that is only used up is waited for", async () => {
    const { ask } = await scripted(() =>
      refuse(429, "Rate limit reached (TPM): Limit 7000, Used 6000, Requested 2000."),
    );
    await expect(ask()).rejects.toMatchObject({ name: "TransientError" });
  });
});

// RetryInfo, in google/rpc/error_details.proto of https://github.com/googleapis/googleapis
test.each([
  ["as it is", (error: object) => [{ error }]],
  ["quoted by a proxy", (error: object) => ({ error: { message: JSON.stringify({ error }, null, 2) } })],
])("Gemini's wait is read from the body, %s", async (_name, wrap) => {
  const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "37.5s" }];
  const body = wrap({ code: 429, message: "You exceeded your current quota.", status: "RESOURCE_EXHAUSTED", details });
  const { ask } = await scripted(() => ({ status: 429, body }));
  await expect(ask()).rejects.toMatchObject({ name: "TransientError", retryAfterMs: 37_500 });
});

// https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/1773
test("a JSON format that traps the answer in the reasoning is dropped, and its reply is paid for", async () => {
  const trapped = events([delta({ content: "", reasoning_content: '{"count": 1}' }, "stop")]);
  const handler = ({ body }: Call) => (body.response_format ? trapped : '{"count": 2}');
  const { answer, first, second, settled } = await twoWorkers(handler, COUNT);
  expect([answer, first.length, second.length]).toEqual([{ ok: true, value: { count: 2 } }, 2, 1]);
  expect(settled[0]).toEqual({ usage: expect.objectContaining({ outputTokens: 4 }) });
});

// DeepSeek's first reason is in https://docs.rs/crate/ds-api/0.10.7/source/src/raw/response/non_streaming/finish_reason.rs
// The others stand for any that is unknown.
describe("finish reasons", () => {
  test.each([
    [counted('{"cou', "insufficient_system_resource", 10, 2), /finish reason "insufficient_system_resource"/],
    [counted('{"count": 1}', "aborted", 10, 2), /finish reason "aborted"/],
    [counted("", "OTHER", 10, 0), /finish reason "OTHER"/],
    [events([delta({ content: '{"count": 1}' })]), /ended with no finish reason/],
  ])("the endpoint's fault is named, and the model is not blamed (%#)", async (reply, message) => {
    const { ask, calls, settled } = await scripted(() => reply);
    await expect(ask(COUNT)).rejects.toMatchObject({ name: "TransientError", message: expect.stringMatching(message) });
    expect([calls.length, settled]).toEqual([1, [{ usage: expect.anything() }]]);
  });

  const withDone = (response: ServerResponse) => {
    events([delta({ content: "hello" })], "hang")(response);
    response.end("data: [DONE]\n\n");
  };
  test.each([
    ["eos", counted("hello", "eos", 10, 1)],
    ["a word of its own", counted("hello", "natural", 10, 1)],
    ["none, in a stream that is closed", withDone],
    ["none, with no stream", { status: 200, body: { choices: [{ message: { content: "hello" } }] } }],
  ])("a whole reply is used: %s", async (_name, reply) => {
    expect(await (await scripted(() => reply)).ask()).toEqual(HELLO);
  });

  test("with none, a reply that fills its cap counts as cut", async () => {
    const body = { choices: [{ message: { content: "hel" } }], usage: { prompt_tokens: 9, completion_tokens: 20 } };
    const { ask } = await scripted(() => ({ status: 200, body }), { PLANMESH_OUTPUT_TOKENS: "20" });
    expect(await ask()).toMatchObject({ stop: "replies-refused" });
  });

  test("a cut far below the cap is laid to the server", async () => {
    const { ask } = await scripted(() => counted("half", "length", 3_000, 1_096));
    expect(await ask()).toMatchObject({ unusable: expect.stringMatching(/4096 with the prompt.*server's window/) });
  });
});

describe("a server that cuts prompts in silence", () => {
  const ollama = (window: number, kept: number) => (call: Call) => {
    const tokens = Math.ceil(call.prompt.length / 4);
    return counted("hello", "stop", tokens > window ? kept : tokens, 1);
  };
  test.each([
    // https://github.com/ollama/ollama/issues/8099
    ["to its window", ollama(4_096, 4_096), 16_000],
    ["to its window, by a little", ollama(4_096, 4_096), 4_500],
    // https://github.com/ollama/ollama/issues/17427
    ["to half of it", ollama(6_000, 3_002), 6_100],
  ])("%s: the reply is neither used nor stored, and doctor fails", async (_name, handler, tokens) => {
    const { ask, settled, server } = await scripted(handler);
    const error = await ask(withText("word".repeat(tokens))).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(HaltError);
    expect(error.message).toMatch(/read \d+ tokens.*OLLAMA_CONTEXT_LENGTH.*PLANMESH_CONTEXT_TOKENS/);
    expect(settled).toEqual([{ usage: expect.anything() }, { usage: expect.anything() }]);
    const isBelowProbe = tokens !== 6_100;
    expect((await diagnoseEndpoint(server.environment, "coder")).ok).toBe(!isBelowProbe);
  });

  test("is told from one whose counts are only low, once", async () => {
    const handler = ({ prompt }: Call) => counted("hello", "stop", prompt.split(" ").length, 1);
    const { answer, first, second, settled } = await twoWorkers(handler, withText("internationally ".repeat(1_500)));
    expect([answer, first.map(capOf), second.length]).toEqual([HELLO, [32_768, 16], 1]);
    expect(settled.map(({ reply }) => reply?.text)).toEqual([undefined, "hello"]);
  });
});

describe("doctor", () => {
  test("says what it found, of the stronger model too", async () => {
    const { server } = await scripted(() => "OK");
    const environment = { ...server.environment, PLANMESH_STRONGER_MODEL: "gpt-4o" };
    expect(await diagnoseEndpoint(environment, "coder")).toEqual({
      ok: true,
      detail: expect.stringMatching(/^scripted answers at .*128000 tokens.*unknown.\ngpt-4o .*from the price list.$/),
    });
  });

  test.each([
    [() => refuse(401, "Who?"), {}, /OPENAI_API_KEY/],
    [() => "OK", { PLANMESH_MODEL: "" }, /--model/],
    [() => "OK", { PLANMESH_CONTEXT_TOKENS: "4096" }, /too small: it holds 4096/],
    [() => "OK", { PLANMESH_MAX_COST: "1" }, /price of scripted is unknown/],
    [(call: Call) => (sizeOf(call) > 4_096 ? refuse(400, "max_model_len=4096") : "OK"), {}, /too small: it holds 4096/],
    [
      (call: Call) => (call.prompt.length > 9_000 ? refuse(400, "prompt is too long") : "OK"),
      {},
      /too small: it refused/,
    ],
  ])("finds what would stop a build (%#)", async (handler, settings, message) => {
    const { server } = await scripted(handler);
    const found = await diagnoseEndpoint({ ...server.environment, ...settings }, "coder");
    expect(found).toEqual({ ok: false, detail: expect.stringMatching(message) });
  });
});

// The constructor in client.ts of https://github.com/openai/openai-node reads these three from the process.
test("OpenAI's header variables go only to the shared endpoint", async () => {
  const shared = {
    OPENAI_CUSTOM_HEADERS: "X-Team: a\nAuthorization: Basic b",
    OPENAI_ORG_ID: "o",
    OPENAI_PROJECT_ID: "p",
  };
  for (const [name, value] of Object.entries(shared)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [usual, own] = [await scripted(() => "hello", shared), await scripted(() => "hello")];
  const role = { PLANMESH_CODER_BASE_URL: own.server.url, PLANMESH_CODER_HEADERS: "X-Own: c" };
  await usual.ask();
  await client({ ...usual.server.environment, ...shared, ...role })
    .converse({ gate: openGate().gate })
    .ask(TEXT);
  const names = ["x-team", "authorization", "openai-organization", "openai-project", "x-own"];
  const seen = [usual, own].map(({ calls }) => names.map((name) => calls[0]?.headers[name]));
  expect(seen).toEqual([
    ["a", "Basic b", "o", "p", undefined],
    [undefined, undefined, undefined, undefined, "c"],
  ]);
});
