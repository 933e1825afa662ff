import { planmesh, temporaryFolder } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { milliseconds, type Row, timed } from "./measure.ts";

const RAISE = {
  summary: "Raise c19",
  requirements: { R19: "Part c19 counts for 99." },
  components: { c19: { behaviour: ["own() == 99"] } },
};

/** Runs whole commands in one folder, and gives the time, the calls and the tokens of each. */
async function commands(size: number, delayMs: number, from: "graph" | "requirement", ...later: string[][]) {
  const project = tallyProject({ size });
  const model = await startScriptedModel(
    (call) => (call.task === "change" ? JSON.stringify(RAISE) : project.reply(call)),
    { delayMs },
  );
  const cwd = temporaryFolder(from === "graph" ? { "planmesh.yaml": project.yaml } : {});
  const measured = [];
  for (const words of [from === "graph" ? ["build"] : ["build", REQUEST], ...later]) {
    const before = { calls: model.calls.length, tokens: model.tokens() };
    const wallMs = await timed(async () => {
      const { status, text } = await planmesh([...words, "--yes", "--concurrency", "64"], {
        cwd,
        environment: model.environment,
      });
      if (status !== 0) throw new Error(text);
    });
    measured.push({
      wallMs,
      calls: model.calls.length - before.calls,
      tokens: model.tokens() - before.tokens,
      depth: project.depth,
    });
  }
  await model.close();
  return measured;
}

/** The toolchain is installed once for a machine, so that is no part of a build's time. */
const warmUp = () => commands(1, 0, "graph");

export async function criticalPath(): Promise<Row[]> {
  await warmUp();
  const [{ wallMs, depth }] = await commands(20, 20_000, "requirement");
  // The plan, a decomposition for each level that delegates, the code, and its review.
  const modelMs = (1 + (depth - 1) + 2) * 20_000;
  const measure = "Requirement to commit: 20 components, 20 s a call";
  return [
    {
      measure,
      ours: milliseconds(wallMs),
      against: `${milliseconds(modelMs)} of model time on the critical path`,
      ratio: wallMs / modelMs,
      goal: "≤ 1.25",
    },
  ];
}

export async function parallelism(): Promise<Row[]> {
  await warmUp();
  const [{ wallMs, calls }] = await commands(20, 5_000, "graph");
  const against = `${milliseconds(calls * 5_000)} for its ${calls} calls in series`;
  return [
    {
      measure: "Speed-up: 20 components, 5 s a call",
      ours: milliseconds(wallMs),
      against,
      ratio: (calls * 5_000) / wallMs,
      goal: "≥ 8",
    },
  ];
}

export async function tokens(): Promise<Row[]> {
  const change = ["change", "Make part c19 count for 99"];
  const [small, large] = [await commands(20, 0, "requirement", change), await commands(200, 0, "requirement", change)];
  const row = (measure: string, at200: number, at20: number, goal: string) => ({
    measure,
    ours: `${Math.round(at200)} at 200`,
    against: `${Math.round(at20)} at 20`,
    ratio: at200 / at20,
    goal,
  });
  return [
    row("Tokens a component", large[0].tokens / 200, small[0].tokens / 20, "≤ 1.1"),
    row("Tokens for one small change", large[1].tokens, small[1].tokens, "≤ 1.5"),
  ];
}
