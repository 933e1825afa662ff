import { setTimeout } from "node:timers/promises";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { serve, startSystem } from "../support/system.ts";
import { milliseconds, type Row } from "./measure.ts";

const ACCEPTED = 60;
const NODE_OPTIONS = `--expose-gc --import ${new URL("probe.mjs", import.meta.url)}`;

/**
 * One orchestrator process, with real workers in others. It is measured while all code and tests are written,
 * with no runner yet; and then, with a runner, until 60 components are tested, reviewed and accepted.
 */
async function measureAt(size: number) {
  const model = await startScriptedModel(tallyProject({ size: 1 }).reply);
  const system = await startSystem({ NODE_OPTIONS }, ["orchestrator"]);
  const { client, services } = system;
  const environment = { ...model.environment, NATS_URL: system.natsUrl };
  const workers = await serve(["coder", "reviewer"], environment);
  let probes = 0;
  async function probe(run?: string) {
    services.child.kill("SIGUSR2");
    const [, json] = await services.printed(new RegExp(`probe ${++probes} (.*)\n`));
    return { ...JSON.parse(json), sequence: run ? (await client.query("status", { run })).sequence : 0 };
  }
  async function until(run: string, after: number, types: RegExp, count: number) {
    let seen = 0;
    for await (const event of client.follow(run, { after })) if (types.test(event.type) && ++seen === count) return;
  }

  async function measure(size: number, accepted: number) {
    const idle = await probe();
    const run = await client.submit({ graph: tallyProject({ size }).yaml });
    const loaded = await probe(run);
    await until(run, 0, /(code|tests)\.written/, 2 * size);
    const written = await probe(run);
    const runner = await serve(["runner"], environment);
    await until(run, written.sequence, /component\.accepted/, 1);
    const prepared = await probe(run);
    await until(run, prepared.sequence, /component\.accepted/, accepted);
    const tested = await probe(run);
    await client.command(run, "cancel", {});
    await runner.stop();
    const perEvent = (from, to) => (to.cpuMs - from.cpuMs) / (to.sequence - from.sequence);
    return {
      writing: perEvent(loaded, written),
      testing: perEvent(prepared, tested),
      bytes: (written.heapBytes - idle.heapBytes) / size,
    };
  }

  // A first run has the engine compile the code. A sweep then drops it from memory.
  await measure(100, 10);
  await setTimeout(5_000);
  const result = await measure(size, ACCEPTED);
  await workers.stop();
  await system.stop();
  await model.close();
  return result;
}

export async function orchestrator(): Promise<Row[]> {
  const [small, large] = [await measureAt(200), await measureAt(2_000)];
  const row = (name: string, key: string, shown) => ({
    measure: `Orchestrator's ${name}`,
    ours: `${shown(large[key])} at 2,000`,
    against: `${shown(small[key])} at 200`,
    ratio: large[key] / small[key],
    goal: "≤ 1.5",
  });
  return [
    row("processor time an event, while writing", "writing", milliseconds),
    row("processor time an event, while testing and reviewing", "testing", milliseconds),
    row("memory a component", "bytes", (bytes) => `${(bytes / 1_000).toFixed(1)} kB`),
  ];
}
