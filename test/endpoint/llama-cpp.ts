// Planmesh's requests against a real llama-server: npm run test:llama -- MODEL.gguf
// The model may be too small to build anything, so each request of a build goes to it, and the script gives the reply.
import assert from "node:assert/strict";
import { diagnoseEndpoint, jsonReply, openModel, startLocalModel } from "@planmesh/model";
import { z } from "zod";
import { planmesh, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

const [file] = process.argv.slice(2);
if (!file) throw new Error("Name a GGUF file: npm run test:llama -- MODEL.gguf");
const { signal } = new AbortController();
const local = await startLocalModel(`local:${file}`, { environment: process.env, signal, progress: console.error });
const { OPENAI_BASE_URL: url, OPENAI_API_KEY: apiKey } = local.environment;

async function askBy(api: string): Promise<void> {
  const model = openModel({ ...local.environment, PLANMESH_API: api, PLANMESH_OUTPUT_TOKENS: "24" }, "coder");
  const replies: unknown[] = [];
  const settle = async (outcome: unknown) => void replies.push(outcome);
  const key = { run: "trial", task: "trial", revision: 0, round: 1 };
  const conversation = model.converse({
    key,
    signal,
    gate: async ({ outputTokens }) => ({ permit: { outputTokens, settle } }),
  });
  const query = { instructions: "Be brief.", sections: [{ title: "Task", text: "Is snow white?" }] };
  const answer = await conversation.ask({ ...query, format: jsonReply(z.object({ white: z.boolean() })) });
  await model.close();
  console.log(api, JSON.stringify({ answer, first: replies[0] }));
  assert.ok(answer.ok || answer.stop === "replies-refused");
}

const { reply } = tallyProject({ size: 1 });
const script = await startScriptedModel(async (call) => {
  const response = await fetch(`${url}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
    body: JSON.stringify({ ...call.body, max_tokens: 8 }),
  });
  const text = await response.text();
  assert.match(text, /data: \[DONE\]/);
  const format = call.body.response_format?.type ?? "text";
  console.log(`${call.task}, as ${format}: ${response.status}, ${/"prompt_tokens":(\d+)/.exec(text)?.[1]} tokens read`);
  // A refused reply is asked for again under an enforced schema, which the server must turn into a grammar.
  return call.round === 1 && ["plan", "review"].includes(call.task) ? "No." : reply(call);
});
try {
  for (const api of ["chat", "responses", "messages"]) await askBy(api);
  const built = await planmesh(["build", REQUEST, "--yes"], {
    cwd: temporaryFolder(),
    environment: script.environment,
  });
  assert.equal(built.status, 0, built.text);
  const found = await diagnoseEndpoint({ ...local.environment, PLANMESH_OUTPUT_TOKENS: "32" }, "coder");
  console.log(found.detail);
  assert.ok(found.ok);
} finally {
  await Promise.all([local.stop(), script.close()]);
  removeTemporaryFolders();
}
