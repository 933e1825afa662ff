// The trial through a real LiteLLM proxy in front of the scripted model: npm run test:litellm [API…]
// It needs `litellm` on the PATH: pip install 'litellm[proxy]'. LiteLLM turns each API into Chat Completions.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { findProgram, freePort, spawnWithWatchdog } from "@planmesh/processes";
import { removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { tryEndpoint } from "./trial.ts";

const program = findProgram("litellm", process.env);
if (!program) throw new Error("litellm is not on the PATH. Install it with: pip install 'litellm[proxy]'");
const apis = process.argv.length > 2 ? process.argv.slice(2) : ["chat", "responses", "messages"];

const { reply } = tallyProject({ size: 1 });
const CHANGE = { summary: "Raise the number", components: { c0: { behaviour: ["own() == 20"] } } };
const model = await startScriptedModel((call) => {
  if (call.task === "doctor") return "OK";
  return call.task === "change" ? JSON.stringify(CHANGE) : reply(call);
});

const key = `sk-${crypto.randomUUID()}`;
const configuration = {
  model_list: [
    { model_name: "proxied", litellm_params: { model: "lm_studio/scripted", api_base: model.url, api_key: "any" } },
  ],
  // The script answers by the X-Planmesh headers.
  general_settings: { master_key: key, forward_client_headers_to_llm_api: true },
};
const folder = temporaryFolder({ "config.yaml": JSON.stringify(configuration) });
const [port, logFile] = [await freePort(), join(folder, "litellm.log")];
const proxy = spawnWithWatchdog(
  program,
  ["--config", join(folder, "config.yaml"), "--host", "127.0.0.1", "--port", `${port}`],
  { logFile, environment: { PATH: process.env.PATH, HOME: folder, LITELLM_LOCAL_MODEL_COST_MAP: "True" } },
);
try {
  while (!readFileSync(logFile, "utf8").includes("Uvicorn running")) {
    if (await Promise.race([proxy.exited.then(() => true), delay(200, false)])) throw new Error(`See ${logFile}`);
  }
  for (const api of apis) {
    console.log(`\nThe ${api} API`);
    const settings = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: key, PLANMESH_MODEL: "proxied" };
    if (!(await tryEndpoint({ ...settings, PLANMESH_API: api, PLANMESH_PRICE: "1,5" }))) process.exitCode = 1;
  }
} finally {
  await Promise.all([proxy.stop(), model.close()]);
}
if (process.exitCode) console.error(`LiteLLM's log is ${logFile}`);
else removeTemporaryFolders();
