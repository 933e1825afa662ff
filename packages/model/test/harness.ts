import { mkdtempSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ModelReply, Usage } from "@planmesh/contracts";
import { onTestFinished } from "vitest";
import { type Handler, startScriptedModel } from "../../../test/support/scripted-model.ts";
import { type ConversationOptions, type Gate, type GateRequest, type ModelQuery, openModel } from "../src/index.ts";

export const KEY = { run: "run-1", task: "code", component: "counter", revision: 0, round: 1 };

export const TEXT: ModelQuery<string> = {
  instructions: "Be brief.",
  sections: [{ title: "Task", text: "Say hello." }],
  format: { parse: (text) => text },
};

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "modèle "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A gate that gives every permit, and keeps replies by call number as the orchestrator does. */
export function openGate(outputTokensAtMost = Number.POSITIVE_INFINITY) {
  const requests: GateRequest[] = [];
  const settled: { reply?: ModelReply; usage?: Usage }[] = [];
  const replies = new Map<number, ModelReply>();
  const gate: Gate = async (request) => {
    requests.push(request);
    const stored = replies.get(request.call);
    if (stored) return { stored };
    return {
      permit: {
        outputTokens: Math.min(request.outputTokens, outputTokensAtMost),
        async settle(outcome) {
          settled.push(outcome);
          if (outcome.reply) replies.set(request.call, outcome.reply);
        },
      },
    };
  };
  return { gate, requests, settled };
}

export function client(environment: Record<string, string>) {
  const model = openModel(environment, "coder");
  onTestFinished(() => model.close());
  const { gate, requests, settled } = openGate();
  const converse = (options: Partial<ConversationOptions> = {}) =>
    model.converse({
      key: KEY,
      gate,
      signal: new AbortController().signal,
      ...options,
    });
  const ask = (question: ModelQuery<unknown> = TEXT) => converse().ask(question);
  return { model, converse, ask, requests, settled };
}

export async function scripted(handler: Handler, settings: Record<string, string> = {}) {
  const server = await startScriptedModel(handler);
  onTestFinished(() => server.close());
  return { server, calls: server.calls, ...client({ ...server.environment, ...settings }) };
}

export const delta = (fields: object, finish_reason?: string) => ({ choices: [{ delta: fields, finish_reason }] });

/** A raw event stream. It is ended, left open, or cut once its chunks are out. */
export function events(chunks: unknown[], then: "end" | "hang" | "cut" = "end") {
  return (response: ServerResponse) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`: hello\n\n${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}`);
    if (then === "end") response.end();
    if (then === "cut") response.socket?.end();
  };
}

export const refuse = (status: number, message: string, fields: object = {}) => ({
  status,
  body: { error: { message, ...fields } },
});
