import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HaltError } from "@planmesh/contracts";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { estimateTokens, jsonReply } from "../src/index.ts";
import { fitPrompt } from "../src/prompt.ts";
import { client, delta, events, KEY, openGate, refuse, scripted, TEXT, temporaryFolder } from "./harness.ts";

const COUNT = { ...TEXT, format: jsonReply(z.object({ count: z.number() })) };
const LONG = {
  ...TEXT,
  sections: [
    { title: "Contract", text: "Keep me." },
    { title: "Empty", text: " " },
    { title: "Log", text: `start ${"log ".repeat(5_000)}end`, expendable: 1 },
    { title: "Docs", text: "docs ".repeat(2_000), expendable: 2 },
  ],
};

describe("asking again", () => {
  test("quotes the error, and stops at three replies", async () => {
    const { ask, calls } = await scripted(() => '{"count": "many"}');
    expect(await ask(COUNT)).toEqual({
      ok: false,
      stop: "replies-refused",
      unusable: expect.stringMatching(/3 unusable.*count: .*number/s),
    });
    expect(calls[1]?.prompt).toMatch(/"many".*count: .*expected number/s);
    expect(new Set(calls.map((call) => call.prompt)).size).toBe(3);
  });

  test("never uses a reply that was cut off, and gives more room", async () => {
    const cut = { text: '{"count": 1}', finish: "length" };
    const { ask, calls } = await scripted(({ round }) => (round === 1 ? cut : '{"count": 2}'));
    expect(await ask(COUNT)).toEqual({ ok: true, value: { count: 2 } });
    expect(calls.map((call) => call.body.max_tokens)).toEqual([32_768, 65_536]);
  });

  test("under a set cap, asks for less instead", async () => {
    const { ask, calls } = await scripted(() => "word ".repeat(100), { PLANMESH_OUTPUT_TOKENS: "20" });
    expect(await ask()).toEqual({
      ok: false,
      stop: "replies-refused",
      unusable: expect.stringContaining("cut off after 20 tokens"),
    });
    expect(calls.map((call) => call.body.max_tokens)).toEqual([20, 20, 20]);
    expect(calls[1]?.prompt).toContain("Write a shorter one");
  });

  test.each([
    [events([delta({ content: null, refusal: "I won't." }, "stop")]), "The model declined: I won't."],
    [events([delta({}, "content_filter")]), "The model declined: the provider stopped it (content_filter)"],
  ])("a refusal ends the question (%#)", async (reply, unusable) => {
    const { ask, calls } = await scripted(() => reply);
    expect([await ask(), calls.length]).toEqual([{ ok: false, stop: "declined", unusable }, 1]);
  });

  test("a redelivered task walks the same call numbers and pays for no reply twice", async () => {
    const script = ["no", refuse(400, "context length exceeded"), '{"count": 1}', { status: 503 }, '{"count": 2}'];
    const { converse, calls, requests } = await scripted(({ round }) => script[round - 1] ?? "");
    const task = async () => {
      const conversation = converse();
      return [await conversation.ask(COUNT), await conversation.ask(COUNT)];
    };
    await expect(task()).rejects.toThrow("503");
    expect(await task()).toEqual([1, 2].map((count) => ({ ok: true, value: { count } })));
    expect(requests.map((request) => request.call)).toEqual([0, 1, 1, 2, 0, 1, 2]);
    expect(calls).toHaveLength(5);
  });
});

describe("the context window", () => {
  test("the most expendable section goes first, and the next keeps its start and end", async () => {
    const { ask, calls } = await scripted(() => "hello", { PLANMESH_CONTEXT_TOKENS: "4000" });
    await ask(LONG);
    const { prompt = "", body } = calls[0] ?? {};
    expect(prompt.match(/^## .*/gm)).toEqual(["## Contract", "## Log"]);
    expect(prompt).toMatch(/start .*cut here.*end$/s);
    expect(estimateTokens(prompt) + (body?.max_tokens ?? 0)).toBeLessThanOrEqual(4_000);
  });

  test("any expendable text is cut to fit, between characters", () => {
    const text = fc
      .string({ unit: "grapheme", maxLength: 600, size: "max" })
      .filter((each) => !each.includes("\uFFFD"));
    const fits = fc.property(fc.array(text, { maxLength: 4 }), fc.integer({ min: 40, max: 900 }), (texts, tokens) => {
      const sections = texts.map((each, index) => ({ title: "Part", text: each, expendable: index % 2 }));
      const prompt = fitPrompt("Rules", sections, tokens);
      return prompt.tokens <= tokens && !prompt.user.includes("\uFFFD");
    });
    expect(fc.check(fits, { seed: 1, numRuns: 40 }).counterexample).toBeNull();
  });

  test("what can't fit is refused with the numbers, before any request", async () => {
    const { ask, requests } = await scripted(() => "hello", { PLANMESH_CONTEXT_TOKENS: "1000" });
    const answer = await ask({ ...TEXT, instructions: "x".repeat(7_000) });
    expect([answer, requests]).toEqual([
      { ok: false, stop: "window-full", unusable: expect.stringMatching(/about 2038 .* holds 1000/) },
      [],
    ]);
  });

  test.each([
    refuse(400, "This model's maximum context length is 4096 tokens. However, you requested 25000 tokens"),
    refuse(400, "the request exceeds the available context size", { n_ctx: 4096 }),
    refuse(500, "Context size has been exceeded."),
    { status: 413 },
  ])("each retry after an overflow is smaller (%#)", async (overflow) => {
    const size = (call) => call.prompt.length / 4 + call.body.max_tokens;
    const { ask, calls } = await scripted((call) => (size(call) > 4_096 ? overflow : "hello"));
    expect(await ask(LONG)).toEqual({ ok: true, value: "hello" });
    const sizes = calls.map(size);
    expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));
  });

  test("at the floor it fails with the endpoint's words", async () => {
    const { ask } = await scripted(() => refuse(400, "prompt is too long"));
    const answer = await ask({ ...TEXT, instructions: "x".repeat(30_000) });
    expect(answer).toEqual({
      ok: false,
      stop: "window-full",
      unusable: expect.stringMatching(/about 8610 .*prompt is too long/),
    });
  });
});

test("each model is charged at its own price or at none", async () => {
  const settings = { PLANMESH_STRONGER_MODEL: "large", PLANMESH_PRICE: "1,2;large=10,20,5" };
  const { model, converse, calls } = await scripted(() => "hello", settings);
  const prices = [];
  for (const options of [{}, { stronger: true }, { model: "own" }]) {
    const { gate, requests } = openGate();
    await converse({ gate, ...options }).ask(TEXT);
    prices.push(requests[0]?.price);
  }
  expect(model.hasStronger).toBe(true);
  expect(calls.map((call) => call.model)).toEqual(["scripted", "large", "own"]);
  expect(prices).toEqual([{ input: 1, output: 2 }, { input: 10, output: 20, cached: 5 }, undefined]);
});

test("with no model, asking halts and names the fix", async () => {
  await expect(client({}).ask()).rejects.toMatchObject({
    name: "HaltError",
    message: expect.stringContaining("--model"),
  });
});

describe("recordings", () => {
  test("replay byte for byte through the gate, under a reworded prompt, with no model", async () => {
    const folder = join(temporaryFolder(), "new");
    const live = await scripted(({ round }) => (round === 1 ? "no\r\n😀\0" : '{"count": 1}'), {
      PLANMESH_RECORD: folder,
    });
    const answer = await live.ask(COUNT);
    expect(readdirSync(folder)).toEqual(["r0.code.counter.1.0.json", "r0.code.counter.1.1.json"]);
    const replay = client({ PLANMESH_REPLAY: folder });
    expect(await replay.ask({ ...COUNT, instructions: "Reworded." })).toEqual(answer);
    expect(replay.settled).toEqual(live.settled);
  });

  test("hold the gate's stored replies too", async () => {
    const folder = temporaryFolder();
    const usage = { inputTokens: 1, outputTokens: 1, cachedTokens: 0, estimated: false };
    const stored = { text: "paid for", finish: "stop", model: "earlier", usage } as const;
    const { converse } = await scripted(() => "unused", { PLANMESH_RECORD: folder });
    await converse({ gate: async () => ({ stored }) }).ask(TEXT);
    expect(JSON.parse(readFileSync(join(folder, "r0.code.counter.1.0.json"), "utf8"))).toEqual({
      version: 2,
      ...stored,
    });
  });

  test("differ for every key, whatever the case, and stay in their folder", async () => {
    const folder = temporaryFolder();
    const { converse } = await scripted(() => "hello", { PLANMESH_RECORD: folder });
    const components = ["Counter", "../x", undefined].map((component) => ({ component }));
    const keys = [{}, { revision: 1 }, { round: 2 }, { task: "tests" }, ...components];
    for (const key of keys) await converse({ key: { ...KEY, ...key } }).ask(TEXT);
    expect(new Set(readdirSync(folder).map((name) => name.toLowerCase())).size).toBe(keys.length);
  });

  test.each([
    [undefined, /No reply is recorded for code of counter, round 1/],
    ['{"version": 3}', /version 3 .*Upgrade/],
    ['{"version": 1}', /Can't read the recording/],
    ['{"vers', /Can't read the recording/],
  ])("halt clearly on %s", async (content, message) => {
    const folder = temporaryFolder();
    if (content) writeFileSync(join(folder, "r0.code.counter.1.0.json"), content);
    const asking = client({ PLANMESH_REPLAY: folder }).ask();
    await expect(asking).rejects.toThrow(HaltError);
    await expect(asking).rejects.toThrow(message);
  });
});
