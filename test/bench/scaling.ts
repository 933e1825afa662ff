// How much faster 8 coder processes finish the coding than one, with one slot each and a slow scripted model:
// npx tsx test/bench/scaling.ts [--components 24] [--latency-ms 3000]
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
  options: { components: { type: "string", default: "24" }, "latency-ms": { type: "string", default: "3000" } },
});
const [components, latencyMs] = [Number(values.components), Number(values["latency-ms"])];
if (![components, latencyMs].every((number) => Number.isInteger(number) && number > 0)) {
  throw new Error("--components and --latency-ms take whole numbers above 0.");
}

/** From the run's start until the last code or tests are committed, with processes that are up but have done nothing. */
async function codingSeconds(coders: number): Promise<number> {
  const project = tallyProject({ size: components });
  const model = await startScriptedModel(project.reply, { delayMs: latencyMs });
  const backend = await startBackend();
  const coder = { ...model.environment, ...backend.as("coder"), PLANMESH_CONCURRENCY: "1" };
  const services = [await serve(["orchestrator"], backend.as("orchestrator"))];
  const client = await Client.connect(backend.as("client"));
  try {
    services.push(...(await Promise.all(Array.from({ length: coders }, () => serve(["coder"], coder)))));
    let [startMs, written] = [0, 0];
    for await (const { type, time } of client.followToRest(await client.submit({ graph: project.yaml }))) {
      startMs ||= Date.parse(time);
      if (type.endsWith("code.written") || type.endsWith("tests.written")) written += 1;
      if (written === 2 * components) return (Date.parse(time) - startMs) / 1_000;
    }
    throw new Error("The run stopped before its coding was done.");
  } finally {
    await Promise.all([client.close(), ...services.map(({ stop }) => stop())]);
    await Promise.all([backend.stop(), model.close()]);
    removeTemporaryFolders();
  }
}

const [oneSeconds, eightSeconds] = [await codingSeconds(1), await codingSeconds(CODERS)];
const speedUp = oneSeconds / eightSeconds;
const machine = { processor: cpus()[0]?.model, cores: cpus().length, load: loadavg()[0] };
console.log(JSON.stringify({ components, latencyMs, oneSeconds, eightSeconds, speedUp, ...machine }, null, 2));
process.exitCode = speedUp >= LEAST_SPEED_UP ? 0 : 1;
