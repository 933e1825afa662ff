import { afterAll, expect, onTestFinished } from "vitest";
import { planmesh, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { file, startScriptedModel } from "../support/scripted-model.ts";

afterAll(removeTemporaryFolders);

/**
 * Builds a program of two components, `cli` and `words`, from a request. Each part has `code` and `tests` by path,
 * and `drafts`: code by path that the model sends first.
 */
export async function buildProgram({ target, entry, packages = [], cli, words, split = undefined }) {
  const parts = { cli, words };
  const contract = (id, covers) => ({
    id,
    purpose: `The ${id}.`,
    files: Object.keys(parts[id].code),
    tests: Object.keys(parts[id].tests)[0],
    covers,
    inline: ["Its part"],
    interface: parts[id].interface,
    behaviour: ['"a b" has 2 words'],
    split: id === "cli",
  });
  const reply = (texts) =>
    Object.entries(texts)
      .map(([path, text]) => file(path, text))
      .join("");
  const model = await startScriptedModel(({ task, component, round }) => {
    const requirements = { R1: "It counts words.", R2: "It prints the count of its argument." };
    if (task === "plan")
      return JSON.stringify({
        name: "word-count",
        target,
        requirements,
        entry,
        packages,
        root: contract("cli", ["R1", "R2"]),
      });
    if (task === "decompose")
      return JSON.stringify({ inline: ["Print"], covers: ["R2"], children: [contract("words", ["R1"])] });
    if (task === "code") return reply(parts[component].drafts?.[round - 1] ?? parts[component].code);
    if (task === "tests") return reply(parts[component].tests);
    if (task === "split") return JSON.stringify(split);
    if (task === "review") return JSON.stringify({ verdict: "accept", findings: [] });
    throw new Error(`no reply for ${task} ${component}`);
  });
  onTestFinished(() => model.close());
  const folder = temporaryFolder();
  const run = async (...args) => {
    const { status, text } = await planmesh(args, { cwd: folder, environment: model.environment });
    expect(status, text).toBe(0);
  };
  await run("build", "A command that counts the words of its argument.", "--target", target, "--yes");
  return {
    folder,
    run,
    prompts: (task, id) =>
      model.calls.filter((call) => call.task === task && call.component === id).map(({ prompt }) => prompt),
  };
}
