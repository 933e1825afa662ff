import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const OLD_TESTS = `const { equal } = require("node:assert");
const { test } = require("node:test");
const { fee } = require("../fees.js");

test("charges", () => equal(fee(1), 2));
test("always failed", () => equal(fee(0), 1));
`;

/** Three commits: the start, a fix with its test, and a tagged one with no test. */
export function feeRepository(repository) {
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@localhost", ...words], { cwd: repository })
      .toString()
      .trim();
  const commit = (message, files) => {
    for (const [path, text] of Object.entries(files)) writeFileSync(join(repository, path), text);
    git("add", ".");
    git("commit", "--quiet", "--message", message);
  };
  mkdirSync(join(repository, "test"), { recursive: true });
  git("init", "--quiet");
  commit("Charge for each day", {
    "package.json": '{"name": "fees", "scripts": {"test": "node --test"}}\n',
    "fees.js": "exports.fee = (days) => 2 * days;\n",
    "test/fees.test.js": OLD_TESTS,
  });
  commit("Cap the fee at 50", {
    "fees.js": "exports.fee = (quokka) => Math.min(2 * quokka, 50);\n",
    "test/fees.test.js": `${OLD_TESTS}test("quokka", () => equal(fee(99), 50));\n`,
  });
  commit("Describe the wombat", { "README.md": "wombat\n" });
  git("tag", "--annotate", "--message", "wombat", "wombat");
  return { repository, git };
}
