import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { feeRepository } from "../../packages/eval/test/fee-repository.ts";
import { planmesh, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { file, startScriptedModel } from "../support/scripted-model.ts";

const FIX = "exports.fee = (days) => Math.min(2 * days, 50);";
const TEST = `require("node:test")("caps", () => require("node:assert").equal(require("../fees.js").fee(30), 50));`;
const STEP = { intent: "No fee is above 50", files: ["fees.js"], tests: "test/cap.test.js" };

const cwd = temporaryFolder({});
const { repository } = feeRepository(join(cwd, "fees"));
afterAll(removeTemporaryFolders);

async function evaluate(script, words, environment = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const commit = ["--repository", repository, "--commit", "HEAD~1", "--request", "No fee may be above 50."];
  const { status, stdout, stderr } = await planmesh(["eval", ...commit, ...words, "--json"], {
    cwd,
    environment: { ...model.environment, ...environment },
  });
  expect(status, stderr).toBe(0);
  const [step] = JSON.parse(stdout).steps;
  expect(step).toMatchObject({ succeeded: true, hidden: { passed: 2, total: 2, new: { passed: 1 } } });
  for (const { prompt } of model.calls) expect(prompt).not.toMatch(/quokka|wombat/);
  return { step, model };
}

test("Planmesh makes a real commit's change on its parent", async () => {
  const replies = {
    change: JSON.stringify({ summary: "Cap the fee", steps: [STEP] }),
    code: file("fees.js", FIX),
    tests: file(STEP.tests, TEST),
    review: '{"verdict": "accept", "findings": []}',
  };
  const { step, model } = await evaluate(({ task }) => replies[task], ["--side", "planmesh"]);
  expect(step.spending.inputTokens + step.spending.outputTokens).toBe(model.tokens());
});

test("mini-swe-agent makes it too, with its commands in the sandbox and its tokens counted", async () => {
  const tools = join(cwd, "tools");
  await promisify(execFile)("python3", ["-m", "venv", tools]);
  await promisify(execFile)(join(tools, "bin/pip"), ["install", "--quiet", "--no-compile", "mini-swe-agent~=2.4"]);
  const commands = [
    `echo '${FIX}' >fees.js; echo "key=[$OPENAI_API_KEY]"`,
    "git diff --stat; git log --all --format=%s",
    "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
  ];
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 10,
    total_tokens: 110,
    prompt_tokens_details: { cached_tokens: 40 },
  };
  const script = ({ round }) => {
    const message = { role: "assistant", content: `\`\`\`mswea_bash_command\n${commands[round - 1]}\n\`\`\`` };
    return { status: 200, body: { model: "scripted", choices: [{ index: 0, message, finish_reason: "stop" }], usage } };
  };
  const PATH = [process.env.PATH, join(tools, "bin")].join(delimiter);
  const { step, model } = await evaluate(script, ["--side", "baseline", "--baseline", "mini-swe-agent"], { PATH });
  expect(step.spending).toMatchObject({ calls: 3, inputTokens: 300, cachedTokens: 120, outputTokens: 30 });
  expect(model.calls[2].task).toBe("baseline");
  for (const seen of ["No fee may be above 50.", "key=[]", "fees.js | 2 +-", "Charge for each day"]) {
    expect(model.calls[2].prompt).toContain(seen);
  }
});
