import { execFileSync } from "node:child_process";
import { kindOfPath, type PathKind } from "@planmesh/targets";
import repositories from "./repositories.json" with { type: "json" };

export interface Commit {
  repository: string;
  id: string;
  subject: string;
  paths: string[];
}

export function gitText(folder: string, ...words: string[]): string {
  return execFileSync("git", words, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 });
}

/** A clone's folder is named as its repository is, without the owner. */
export const cloneOf = (clones: string, repository: string): string => `${clones}/${repository.split("/")[1]}`;

/** Of each repository, the newest commits up to its `head` that are no merges and change both source and tests. */
export function chooseCommits(clones: string): Commit[] {
  return Object.entries(repositories).flatMap(([repository, { head, commits }]) =>
    gitText(
      cloneOf(clones, repository),
      "log",
      "-600",
      "--no-merges",
      "--no-renames",
      "--name-only",
      "--format=%x00%H %s",
      head,
    )
      .split("\0")
      .slice(1)
      .map((entry) => {
        const [heading = "", ...paths] = entry.split("\n").filter(Boolean);
        return { repository, id: heading.slice(0, 40), subject: heading.slice(41), paths };
      })
      .filter(({ paths }) => (["source", "test"] as PathKind[]).every((kind) => paths.map(kindOfPath).includes(kind)))
      .slice(0, commits),
  );
}

const DECLARATION = /^\s*(?:(?:async )?def|func|fn) ((?:test|Test|Example|Fuzz)\w*)|^\s*(?:it|test)\(\s*(["'`])(.+?)\2/;

/** The tests in which the commit changes or removes a line, as a plan names them. */
export function changedTests(clone: string, { id, paths }: Commit): string[] {
  return paths
    .filter((path) => kindOfPath(path) === "test")
    .flatMap((path) => {
      const diff = gitText(clone, "diff", "-U0", "--no-renames", `${id}^`, id, "--", path);
      if (/^new file/m.test(diff)) return [];
      if (/^deleted file/m.test(diff)) return [path];
      const lines = gitText(clone, "show", `${id}^:${path}`).split("\n");
      const names = lines.map((line) => DECLARATION.exec(line)).map((match) => match?.[1] ?? match?.[3]);
      // A test's decorators come before its name.
      const owners = lines.map((_, index) => {
        const start = lines.findLastIndex((line, at) => at <= index && (names[at] || /^\s*@/.test(line)));
        return start < 0 ? undefined : names.slice(start).find(Boolean);
      });
      const changed = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))?/gm)].flatMap(([, first, count = "1"]) =>
        owners.slice(Number(first) - 1, Number(first) - 1 + Number(count)),
      );
      return [...new Set(changed)].flatMap((name) => (name ? `${path}: ${name}` : []));
    });
}
