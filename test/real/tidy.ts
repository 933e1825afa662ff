// Splits a long module of each public repository in splits.json with `planmesh tidy`, and then runs its own suite.
// The model's reply is the model-written one in that file. Usage: npm run test:tidy -- CLONES [REPOSITORY…]
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { git, planmesh, read } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { cloneOf } from "./commits.ts";
import repositories from "./repositories.json";
import splits from "./splits.json";

const [clones, ...wanted] = process.argv.slice(2);
if (!clones) throw new Error("Give a folder with a clone of each repository in test/real/splits.json.");
for (const [repository, { module, parts }] of Object.entries(splits)) {
  if (wanted.length > 0 && !wanted.some((word) => repository.endsWith(word))) continue;
  const folder = mkdtempSync(join(tmpdir(), "planmesh-tidy-"));
  git(folder, "clone", "--quiet", "--no-checkout", "--shared", cloneOf(resolve(clones), repository), ".");
  git(folder, "checkout", "--quiet", "-B", "main", repositories[repository].head);
  const lines = (path: string) => read(folder, path).trimEnd().split("\n").length;
  const before = lines(module);
  // It simplifies nothing, so tidy gives those jobs up.
  const model = await startScriptedModel(({ task }) =>
    task === "split" ? JSON.stringify({ parts }) : { status: 400 },
  );
  const { text } = await planmesh(["tidy", module], { cwd: folder, environment: model.environment });
  await model.close();
  if (lines(module) === before) {
    console.log(`${repository}: ${module} was not split.\n${text}`);
    process.exitCode = 1;
    continue;
  }
  const calls = model.calls.filter(({ task }) => task === "split");
  const tokens = calls.map(({ inputTokens, outputTokens }) => `${inputTokens} in, ${outputTokens} out`);
  const { passed, testsPassed, problems } = JSON.parse((await planmesh(["check", "--json"], { cwd: folder })).stdout);
  console.log(
    `${repository}: ${module}, ${before} lines → ${[module, ...parts.map(({ file }) => file)].map(lines).join(" + ")}`,
  );
  console.log(
    `  tokens: ${tokens.join("; ")}\n  ${passed ? "passes" : problems.join("\n")}; ${testsPassed} tests pass; in ${folder}`,
  );
}
