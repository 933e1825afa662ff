// Asks for real commits on their parents, with a model that replies with each commit's own files, and counts those
// that land as the commit's tree. Usage: npm run test:real -- CLONES [REPOSITORY or COMMIT…]
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { kindOfPath } from "@planmesh/targets";
import { git, planmesh, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { type Call, file, startScriptedModel } from "../support/scripted-model.ts";
import { type Commit, changedTests, chooseCommits, cloneOf, gitText } from "./commits.ts";

const NOTHING_FAILS_BEFORE = "also pass on the code as it was before";

/**
 * The commit's own files. It calls the commit a refactoring only once told that its tests pass on the old code too,
 * and never if the subject says that it is a feature or a fix.
 */
function modelOf(clone: string, commit: Commit) {
  const paths = commit.paths.filter((path) => kindOfPath(path) !== "lock");
  const tests = paths.filter((path) => kindOfPath(path) === "test");
  const files = paths.filter((path) => !tests.includes(path));
  const present = gitText(clone, "ls-tree", "-r", "--name-only", commit.id).split("\n");
  const written = (list: string[]): string =>
    list
      .map((path) =>
        present.includes(path)
          ? file(path, gitText(clone, "show", `${commit.id}:${path}`))
          : `<delete path="${path}"/>\n`,
      )
      .join("");
  const state = { refactoring: false };
  function reply({ task, prompt }: Call): string {
    if (task === "code") return written(files);
    if (task === "tests") return written(tests);
    if (task === "review") return JSON.stringify({ verdict: "accept", findings: [] });
    if (task === "diagnose") return JSON.stringify({ blame: "code", diagnosis: "The files fail as they are." });
    state.refactoring ||= prompt.includes(NOTHING_FAILS_BEFORE) && !/^(feat|fix)/i.test(commit.subject);
    const step = { intent: commit.subject, files, tests, ...state };
    return JSON.stringify({ summary: commit.subject, steps: [step], retires: changedTests(clone, commit) });
  }
  return { reply, state };
}

async function attempt(clone: string, commit: Commit, log: string): Promise<{ landed: boolean; outcome: string }> {
  const folder = temporaryFolder();
  git(folder, "clone", "--quiet", "--no-checkout", "--shared", clone, ".");
  git(folder, "checkout", "--quiet", "-B", "main", `${commit.id}^`);
  const { reply, state } = modelOf(clone, commit);
  const model = await startScriptedModel(reply);
  const environment = { ...model.environment, PLANMESH_OUTPUT_TOKENS: "120000", PLANMESH_CONTEXT_TOKENS: "1000000" };
  const { status, text } = await planmesh(["change", "--yes", "--", commit.subject], { cwd: folder, environment });
  await model.close();
  writeFileSync(log, text);
  const differing = git(folder, "diff", "--name-only", "HEAD", commit.id).split("\n").filter(Boolean);
  const committed = git(folder, "rev-parse", "HEAD^") === git(folder, "rev-parse", `${commit.id}^`);
  removeTemporaryFolders();
  if (!committed) return { landed: false, outcome: `did not land, with status ${status}; see ${log}` };
  if (differing.length > 0) return { landed: false, outcome: `landed, but differs in ${differing.join(", ")}` };
  return { landed: true, outcome: `landed${state.refactoring ? " as a refactoring" : ""}, with status ${status}` };
}

const [clones, ...wanted] = process.argv.slice(2);
if (!clones) throw new Error("Give a folder with a clone of each repository in test/real/repositories.json.");
const commits = chooseCommits(resolve(clones)).filter(
  ({ repository, id }) =>
    wanted.length === 0 || wanted.some((word) => repository.endsWith(word) || id.startsWith(word)),
);
const logs = mkdtempSync(join(tmpdir(), "planmesh-real-"));
let count = 0;
for (const commit of commits) {
  const name = commit.id.slice(0, 8);
  const { landed, outcome } = await attempt(
    cloneOf(resolve(clones), commit.repository),
    commit,
    join(logs, `${name}.txt`),
  );
  count += Number(landed);
  console.log(`${commit.repository} ${name} ${commit.subject}\n  ${outcome}`);
}
console.log(`${count} of ${commits.length} landed. Each run's output is in ${logs}.`);
