// How much faster 8 coder processes finish the coding than one, with one slot each and a slow scripted model:
// npm run bench:scaling -- [--components 16] [--latency-ms 8000]
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { Client } from "@planmesh/client";
import { startBackend } from "../cluster/backend.ts";
import { removeTemporaryFolders } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { serve } from "../support/system.ts";

const CODERS = 8;
const LEAST_SPEED_UP = 7;

const { values } = parseArgs({
  options: { components: { type: "string", default: "16" }, "latency-ms": { type: "string", default: "8000" } },
});
const [components, latencyMs] = [Number(values.components), Number(values["latency-ms"])];
if (![components, latencyMs].every((number) => Number.isInteger(number) && number > 0)) {
  throw new Error("--components and --latency-ms take whole numbers above 0.");
}

/** From the run's start until the last code or tests are committed. */
async function codingSeconds(client: Client, size: number): Promise<number> {
  let [startMs, written] = [0, 0];
  const run = await client.submit({ graph: tallyProject({ size }).yaml });
  for await (const { type, time } of client.followToRest(run)) {
    startMs ||= Date.parse(time);
    if (type.endsWith("code.written") || type.endsWith("tests.written")) written += 1;
    if (written === 2 * size) return (Date.parse(time) - startMs) / 1_000;
  }
  throw new Error("The run stopped before its coding was done.");
}

async function measure(coders: number): Promise<number> {
  const model = await startScriptedModel(tallyProject({ size: components }).reply, { delayMs: latencyMs });
  const backend = await startBackend();
  const coder = { ...model.environment, ...backend.as("coder"), PLANMESH_CONCURRENCY: "1" };
  const services = [await serve(["orchestrator"], backend.as("orchestrator"))];
  const client = await Client.connect(backend.as("client"));
  try {
    services.push(...(await Promise.all(Array.from({ length: coders }, () => serve(["coder"], coder)))));
    // A first task for each coder, since a process loads its model client on first use.
    await codingSeconds(client, Math.ceil(coders / 2));
    return await codingSeconds(client, components);
  } finally {
    await Promise.all([client.close(), ...services.map(({ stop }) => stop())]);
    await Promise.all([backend.stop(), model.close()]);
    removeTemporaryFolders();
  }
}

const [oneSeconds, eightSeconds] = [await measure(1), await measure(CODERS)];
const speedUp = oneSeconds / eightSeconds;
const machine = { processor: cpus()[0]?.model, cores: cpus().length, load: loadavg()[0] };
console.log(JSON.stringify({ components, latencyMs, oneSeconds, eightSeconds, speedUp, ...machine }, null, 2));
process.exitCode = speedUp >= LEAST_SPEED_UP ? 0 : 1;
