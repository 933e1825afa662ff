import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { removeTemporaryFolders } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { type ScriptedModel, startScriptedModel } from "../support/scripted-model.ts";
import { startSystem } from "../support/system.ts";

const project = tallyProject({ size: 1 });
let model: ScriptedModel;
let system: Awaited<ReturnType<typeof startSystem>>;

async function example(name, argument) {
  const path = resolve(import.meta.dirname, `../../examples/clients/${name}.mjs`);
  return (await promisify(execFile)(process.execPath, [path, argument], { env: { NATS_URL: system.natsUrl } })).stdout;
}

beforeAll(async () => {
  const outage = { status: 503, body: { error: { message: "Out to lunch" } } };
  model = await startScriptedModel((call) =>
    call.task === "review" && call.round === 1 ? outage : project.reply(call),
  );
  system = await startSystem({ ...model.environment, PLANMESH_MAX_DELIVERIES: "1" });
});

afterAll(async () => {
  await system?.stop();
  await model?.close();
  removeTemporaryFolders();
});

test("the examples publish a requirement, replay its dead letter and follow it to the end", async () => {
  const stopped = await example("publish-requirement", REQUEST).catch((error) => error);
  expect(stopped).toMatchObject({ code: 1, stdout: expect.stringMatching(/run\.started\n.*run\.paused\n$/) });
  const [run] = stopped.stdout.split(" ");
  expect(await example("replay-dead-letter", run)).toMatch(/^Replayed .*Out to lunch/);
  expect(await example("subscribe-dashboard", run)).toMatch(
    /1 writing\n.*1 accepted\nsucceeded after \d+ model calls\n$/s,
  );
  expect(await example("publish-requirement", REQUEST)).toMatch(/run\.succeeded\n$/);
});
