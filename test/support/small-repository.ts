import { expect, onTestFinished } from "vitest";
import { git, planmesh, temporaryFolder } from "./cli.ts";
import { type Call, file, type ScriptedReply, startScriptedModel } from "./scripted-model.ts";

export const CAP = "No fee may be above 50";

const fees = (body: string) => `export function fee(amount) {\n  return ${body};\n}\n`;
const feeTest = (name: string, amount: number, expected: number) => `import assert from "node:assert/strict";
import test from "node:test";
import { fee } from "../src/fees.js";

test("${name}", () => assert.equal(fee(${amount}), ${expected}));
`;

export const FILES = {
  "package.json": JSON.stringify({ name: "tariff", type: "module", scripts: { test: "node --test" } }),
  "src/fees.js": fees("amount / 10"),
  "test/fees.test.js": feeTest("a fee is a tenth", 100, 10),
};

export const PLAN = {
  summary: "Cap the fee",
  steps: [{ intent: "No fee is above 50", files: ["src/fees.js"], tests: "test/cap.test.js" }],
};

const REPLIES: Record<string, string> = {
  change: JSON.stringify(PLAN),
  code: file("src/fees.js", fees("Math.min(50, amount / 10)")),
  tests: file("test/cap.test.js", feeTest("a fee is at most 50", 1000, 50)),
  review: JSON.stringify({ verdict: "accept", findings: [] }),
};

/** A repository that Planmesh did not build, and a model that caps its fee unless `script` answers otherwise. */
export async function smallRepository(
  script?: (call: Call) => ScriptedReply | undefined,
  files: Record<string, string> = {},
) {
  const folder = temporaryFolder({ ...FILES, ...files });
  git(folder, "init", "--quiet", "--initial-branch=main");
  git(folder, "add", ".");
  git(folder, "commit", "--quiet", "--message=Work out fees");
  const model = await startScriptedModel((call) => script?.(call) ?? REPLIES[call.task]);
  onTestFinished(() => model.close());
  /** Runs a command that must end with `status`. `calls` are the tasks that it asked the model for. */
  async function expectStatus(status: number, ...words: string[]) {
    const before = model.calls.length;
    const result = await planmesh(words, { cwd: folder, environment: model.environment });
    expect(result.status, result.text).toBe(status);
    return {
      ...result,
      calls: model.calls
        .slice(before)
        .map(({ task }) => task)
        .sort(),
    };
  }
  return {
    folder,
    expectStatus,
    run: (...words: string[]) => expectStatus(0, ...words),
    /** Every branch and tag, and all that is in the tree and in no commit. */
    state: () => [git(folder, "show-ref"), git(folder, "status", "--porcelain", "--ignored")],
  };
}
