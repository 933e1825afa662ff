// Do 100 subscribers, and one that never reads, slow a build or grow the gateway? Linux only.
//   npm run bench:subscribers -- [COMPONENTS] [ROUNDS]
// `planmesh up` is the worst case: its gateway shares one process with the orchestrator and the workers.
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { availableParallelism, cpus, loadavg } from "node:os";
import { json } from "node:stream/consumers";
import { removeTemporaryFolders, startPlanmesh, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { median } from "./measure.ts";

const [size = 20, rounds = 5] = process.argv.slice(2).map(Number);
const SUBSCRIBERS = 100;
const project = tallyProject({ size });
const model = await startScriptedModel(project.reply, { delayMs: 500 });
const environment = { ...model.environment, PLANMESH_GATEWAY_PORT: "0" };
const up = startPlanmesh(["up"], { cwd: temporaryFolder(), environment });
const [, url, token] = await up.printed(/(http:\S+)\/#token=(\S+)\s/);

function open(path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const options = { method: body ? "POST" : "GET", headers, agent: false };
  return new Promise((resolve, reject) =>
    request(`${url}/api/${path}`, options, resolve).on("error", reject).end(JSON.stringify(body)),
  );
}

/** Reads a stream to the run's end, and gives the number of its events. */
async function count(response) {
  let [events, rest] = [0, ""];
  for await (const chunk of response.setEncoding("utf8")) {
    const frames = (rest + chunk).split("\n\n");
    rest = frames.pop();
    events += frames.filter((frame) => frame.startsWith("id: ")).length;
    if (/"type":"planmesh\.run\.(succeeded|failed|paused)"/.test(frames.join())) break;
  }
  return events;
}

const about = (file) => readFileSync(`/proc/${up.child.pid}/${file}`, "utf8");
const residentMb = () => Number(/VmRSS:\s*(\d+)/.exec(about("status"))[1]) / 1024;

/** Of the one process, without the tests that it starts. Other load on the machine moves this less than the clock. */
function cpuSeconds() {
  const [userTicks, systemTicks] = about("stat").split(") ")[1].split(" ").slice(11, 13).map(Number);
  return (userTicks + systemTicks) / 100;
}

/** One subscriber is always there, to see the end. */
async function build(crowded) {
  const cpuBefore = cpuSeconds();
  const { run } = await json(await open("runs", { graph: project.yaml }));
  const stream = () => open(`runs/${run}/stream`);
  const stalled = crowded ? await stream() : undefined;
  const counts = await Promise.all(Array.from({ length: crowded ? SUBSCRIBERS : 1 }, () => stream().then(count)));
  const { status, startedAt, endedAt, sequence } = await json(await open(`runs/${run}`));
  if (status !== "succeeded" || counts.some((events) => events !== sequence))
    throw new Error(`Run ${run} is ${status}, with ${sequence} events. Subscribers got: ${counts}`);
  const measured = {
    seconds: (Date.parse(endedAt) - Date.parse(startedAt)) / 1_000,
    cpu: cpuSeconds() - cpuBefore,
    mb: residentMb(),
    sequence,
  };
  stalled?.destroy();
  console.error(crowded ? "crowded" : "quiet", measured);
  return measured;
}

try {
  const { sequence } = await build(false);
  const [quiet, crowded] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const side of round % 2 ? [crowded, quiet] : [quiet, crowded]) side.push(await build(side === crowded));
  }
  const summary = (side) => ({
    "median s": median(side.map(({ seconds }) => seconds)),
    "median CPU s": Number(median(side.map(({ cpu }) => cpu)).toFixed(2)),
    "each, s": side.map(({ seconds }) => seconds.toFixed(1)).join(" "),
    "memory after each, MB": side.map(({ mb }) => mb.toFixed(0)).join(" "),
  });
  console.log(
    `${size} components, ${sequence} events, ${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
  );
  console.table({ "1 subscriber": summary(quiet), [`${SUBSCRIBERS} and one that never reads`]: summary(crowded) });
  console.log(`Ratio of medians: ${(summary(crowded)["median s"] / summary(quiet)["median s"]).toFixed(2)}`);
} finally {
  up.child.kill("SIGTERM");
  await up.ended;
  await model.close();
  removeTemporaryFolders();
}
