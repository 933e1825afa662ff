// `npm run bench [NAME...]`: each ratio is measured side by side in one run.
import { availableParallelism, cpus } from "node:os";
import { removeTemporaryFolders } from "../support/cli.ts";
import { backlog, largeBacklog } from "./backlog.ts";
import { criticalPath, parallelism, tokens } from "./builds.ts";
import { caching } from "./caching.ts";
import { largeProject, largeRepository } from "./large-project.ts";
import { orchestrator } from "./orchestrator.ts";
import { roundTrips } from "./round-trips.ts";
import { smallChange } from "./small-change.ts";
import { help, testRun } from "./start-up.ts";

const BENCHMARKS = {
  criticalPath,
  parallelism,
  tokens,
  caching,
  orchestrator,
  roundTrips,
  testRun,
  smallChange,
  backlog,
  largeBacklog,
  help,
  largeProject,
  largeRepository,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from ${Object.keys(BENCHMARKS).join(", ")}.`);

console.log(`${availableParallelism()} cores, ${cpus()[0].model}, Node ${process.version}\n`);
console.log("| Measure | Planmesh | Against | Ratio | Goal |\n| --- | --- | --- | --- | --- |");
for (const name of names) {
  for (const { measure, ours, against, ratio, goal } of await BENCHMARKS[name]()) {
    const reached = goal?.startsWith("≤") ? ratio <= Number(goal.slice(2)) : ratio >= Number(goal?.slice(2));
    console.log(
      `| ${measure} | ${ours} | ${against} | ${ratio.toFixed(2)} | ${goal ? `${goal}${reached ? "" : ", missed"}` : ""} |`,
    );
  }
  removeTemporaryFolders();
}
