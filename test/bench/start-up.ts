import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { projectOf } from "@planmesh/graph";
import { allFiles, readWorkingCopy } from "@planmesh/repository";
import { openSandbox } from "@planmesh/sandbox";
import { toolsOf } from "@planmesh/target-tools";
import { PLANMESH, planmesh, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { milliseconds, type Row, sideBySide } from "./measure.ts";

/** Extra certificates triple the time that Node takes to start, and without bytecode Python compiles on every run. */
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, PYTHONDONTWRITEBYTECODE: undefined };

const OUTSIDE = {
  python: {
    install: "python3 -m venv .venv && .venv/bin/pip install -r requirements.lock -e .",
    test: [".venv/bin/python", "-m", "pytest"],
  },
  typescript: { install: "npm ci", test: ["node_modules/.bin/vitest", "run"] },
};

export async function help(): Promise<Row[]> {
  const node =
    (...words: string[]) =>
    () =>
      execFileSync(process.execPath, words, { env });
  const [ours, bare] = await sideBySide(21, node(PLANMESH, "--help"), node("-e", "0"));
  return [
    {
      measure: "`planmesh --help`",
      ours: milliseconds(ours),
      against: `${milliseconds(bare)} for \`node -e 0\``,
      ratio: ours / bare,
      goal: "≤ 2",
    },
  ];
}

/** One test file of a built project, in the sandbox and by `bareCommand`. */
async function oneTestRun(target: "python" | "typescript", kind: "bubblewrap" | "docker", bareCommand): Promise<Row> {
  const project = tallyProject({ size: 2, target });
  const model = await startScriptedModel(project.reply);
  const cwd = temporaryFolder({ "planmesh.yaml": project.yaml });
  const built = await planmesh(["build", "--sandbox", kind], { cwd, environment: model.environment });
  if (built.status !== 0) throw new Error(built.text);
  await model.close();

  const { graph, snapshot } = await readWorkingCopy(cwd);
  const files = await allFiles(snapshot);
  const [tools, sandbox] = [await toolsOf(target), await openSandbox({ kind, environment: process.env })];
  const { tests } = graph.components.c1;
  const [program, ...words] = bareCommand(cwd);
  async function inSandbox() {
    const run = await tools.runTests({ sandbox, project: projectOf(graph), files }, [tests], 60_000);
    if (run.tests.filter(({ status }) => status === "passed").length !== 2) throw new Error(JSON.stringify(run));
  }
  const [ours, bare] = await sideBySide(11, inSandbox, () => execFileSync(program, [...words, tests], { cwd, env }));
  await sandbox.close();
  const against = `${milliseconds(bare)} for ${kind === "docker" ? "a bare `docker run`" : "the bare command"}`;
  return {
    measure: `One warm test run: ${target}, ${kind}`,
    ours: milliseconds(ours),
    against,
    ratio: ours / bare,
    goal: "≤ 1.2",
  };
}

/** With DOCKER_HOST set it measures Docker too, in the image PLANMESH_SANDBOX_IMAGE, which must have pytest. */
export async function testRun(): Promise<Row[]> {
  const rows = [];
  for (const [target, { install, test }] of Object.entries(OUTSIDE)) {
    const outside = (cwd) =>
      execFileSync("sh", ["-c", install], { cwd, stdio: "pipe" }) && [join(cwd, test[0]), ...test.slice(1)];
    rows.push(await oneTestRun(target, "bubblewrap", outside));
  }
  if (!process.env.DOCKER_HOST) return rows;
  const run = (cwd) => [
    "docker",
    "run",
    "--rm",
    "--network=none",
    `--volume=${cwd}:/project`,
    "--workdir=/project",
    "--env=PYTHONPATH=src",
  ];
  const inDocker = (cwd) => [...run(cwd), process.env.PLANMESH_SANDBOX_IMAGE, "python3", "-m", "pytest"];
  return [...rows, await oneTestRun("python", "docker", inDocker)];
}
