import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { backlogReplies, newModule, shop, subjects } from "../support/backlogs.ts";
import { cleanEnvironment, edit, git, PLANMESH, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { signal, workbench } from "../support/workbench.ts";

afterAll(removeTemporaryFolders);

const WISHES = [1, 2].map(newModule);

async function connect(folder: string, environment: Record<string, string>) {
  const client = new Client({ name: "test", version: "1" });
  const env = { ...cleanEnvironment(), ...environment };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [PLANMESH, "mcp", "-C", folder], env }),
  );
  onTestFinished(() => client.close());
  const progress: string[] = [];
  async function call(name: string, input = {}) {
    const options = { onprogress: ({ message }) => progress.push(message), timeout: 200_000 };
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    return result.isError ? { error: result.content[0].text } : result.structuredContent;
  }
  return { client, call, progress, toRest: () => call("status", { wait: 180 }) };
}

async function startCollector() {
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/traces") bodies.push(await text(request));
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const valuesOf = (attributes) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const spans = () =>
    bodies
      .flatMap((body) => JSON.parse(body).resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans[0].spans.map((span) => ({
          ...span,
          ...valuesOf(resource.attributes),
          ...valuesOf(span.attributes),
        })),
      );
  const OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { bodies, spans, environment: { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" } };
}

test("the SDK's client drives a change from its question to its commit, and the run is one trace with no text in it", async () => {
  const right = backlogReplies(WISHES);
  const question = JSON.stringify({ questions: [{ question: "Which numbers?", suggestion: "Any" }] });
  const model = await startScriptedModel((call) =>
    call.task === "change" && call.round === 1 ? question : right(call),
  );
  onTestFinished(() => model.close());
  const [folder, collector] = [shop(), await startCollector()];
  const { client, call, progress, toRest } = await connect(folder, { ...model.environment, ...collector.environment });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["build", "change", "status", "answer", "approve", "diff", "graph", "check"]),
  );

  const { run, status } = await call("change", { text: WISHES[0].text });
  expect(status).toBe("running");
  expect(await call("change", { text: WISHES[1].text })).toEqual({
    error: expect.stringContaining(`${run} is under way`),
  });
  expect(await toRest()).toMatchObject({ run, status: "paused", questions: [{ question: "Which numbers?" }] });
  await call("answer", { answers: ["Whole"] });
  expect(await toRest()).toMatchObject({ status: "paused", proposal: { summary: "Add plus1()" } });
  await call("approve");
  const ended = await toRest();
  expect(ended).toMatchObject({ run, status: "succeeded", exitStatus: 0, commit: git(folder, "rev-parse", "HEAD") });
  expect(progress).toContain("the reviewer accepts it");
  expect((await call("diff")).patch).toContain("+export const plus1");
  expect(await call("check")).toMatchObject({ passed: true, testsPassed: 2 });
  expect(JSON.stringify(await call("graph"))).toContain("src/plus1.js");

  const spans = collector.spans();
  const ids = new Set(spans.map(({ spanId }) => spanId));
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.filter(({ parentSpanId }) => !ids.has(parentSpanId))).toMatchObject([
    { name: "run change", "planmesh.run": run },
  ]);
  expect(new Set(spans.map((span) => span["service.name"]))).toEqual(
    new Set(["orchestrator", "planner", "coder", "runner", "reviewer"].map((role) => `planmesh-${role}`)),
  );
  const chats = spans.filter((span) => span["gen_ai.operation.name"] === "chat");
  expect(chats.map(({ name }) => name)).toEqual(model.calls.map(() => "chat scripted"));
  expect(chats.reduce((sum, it) => sum + it["gen_ai.usage.input_tokens"] + it["gen_ai.usage.output_tokens"], 0)).toBe(
    model.tokens(),
  );
  expect(collector.bodies.join()).not.toMatch(/plus1|Which numbers/);
});

test("a tool takes another folder and a list, and bad input is an error that leaves the server up", async () => {
  const model = await startScriptedModel(backlogReplies(WISHES));
  onTestFinished(() => model.close());
  const project = shop();
  const { call } = await connect(temporaryFolder(), model.environment);
  expect((await call("change", { text: "Add it" })).error).toContain("not in a git repository");
  expect((await call("change", { text: " " })).error).toContain("the text is empty");
  const { run } = await call("change", { project, items: WISHES.map((wish) => wish.text), yes: true });
  expect(await call("status", { run, wait: 180 })).toMatchObject({
    status: "succeeded",
    changes: [{ state: "landed" }, { state: "landed" }],
  });
  expect(subjects(project)).toHaveLength(2);
});

test("a build is still followed under its own name while its long module is split", async () => {
  const [splitting, asked] = [signal(), signal()];
  const { folder, model } = await workbench({
    size: 1,
    async script(call, project) {
      if (call.task === "code") return project.code(call).replace("def own", `${"# A remark.\n".repeat(13)}def own`);
      if (call.task !== "split") return undefined;
      splitting.give();
      await asked.given;
      return { status: 400 };
    },
  });
  edit(folder, "planmesh.yaml", "root: c0", "limits: {lines: 18}\nroot: c0");
  const { call } = await connect(folder, model.environment);
  const { run } = await call("build");
  await splitting.given;
  expect(await call("status", { run })).toMatchObject({ run, status: "running" });
  asked.give();
  const ended = await call("status", { run, wait: 180 });
  expect(ended).toMatchObject({ run, status: "succeeded", commit: git(folder, "rev-parse", "HEAD") });
});
