// Runs the cases in hidden-cases.json, one test for each.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";

const job = JSON.parse(readFileSync(join(import.meta.dirname, "hidden-cases.json"), "utf8"));

function runCommands(commands) {
  const deadline = Date.now() + job.caseSeconds * 1_000;
  // Inside the project, so that Node finds tsx and tsx finds tsconfig.json.
  const folder = mkdtempSync(resolve(".case-"));
  const start = ["--import", "tsx", resolve(job.entry.split(" ").find((word) => /\.tsx?$/.test(word)))];
  for (const command of commands) {
    for (const [name, text] of Object.entries(command.files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    const { status, stdout, stderr } = spawnSync(process.execPath, [...start, ...command.args], {
      input: command.input,
      encoding: "utf8",
      cwd: folder,
      timeout: Math.max(1, deadline - Date.now()),
      killSignal: "SIGKILL",
    });
    if (status !== command.status || stdout !== command.output || !stderr.includes(command.error)) {
      const [args, output, error] = [command.args, stdout, stderr].map((value) => JSON.stringify(value));
      throw new Error(`${args} gave status ${status}, output ${output}, error ${error}`);
    }
    for (const [name, text] of Object.entries(command.leaves)) {
      expect(readFileSync(join(folder, name), "utf8")).toBe(text);
    }
  }
}

async function runCall({ call, with: values, returns, throws }) {
  const module = await import(resolve(job.module));
  expect(module[call]).toBeTypeOf("function");
  const result = (async () => module[call](...values))();
  if (throws === undefined) expect(JSON.parse(JSON.stringify(await result))).toEqual(returns);
  else await expect(result).rejects.toBeInstanceOf(module[throws] ?? globalThis[throws]);
}

for (const [index, each] of job.cases.entries()) {
  test(String(index), () => (each.commands ? runCommands(each.commands) : runCall(each)));
}
