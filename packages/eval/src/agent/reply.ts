import { isProjectPath } from "@planmesh/contracts";
import { BadReply, filesReply, type ReplyFormat } from "@planmesh/model";
import { profileOf } from "@planmesh/targets";

/** One reply of the agent. */
export interface Turn {
  written: Map<string, string>;
  deleted: string[];
  packages: string[];
  entry: string | undefined;
  done: boolean;
  /** What it said outside its tags. */
  note: string;
}

const OPENING = /^\s*<(?:file|edit)\s+path\s*=\s*["']([^"']*)["']\s*>\s*$/;
const CLOSING = /^\s*<\/(?:file|edit)>\s*$/;
const DIRECTIVE = /<(entry|package)>(.+?)<\/\1>|<(delete) path="([^"]*)" ?\/>|<(done) ?\/>/g;

/** The paths of a reply's blocks and the text outside them, without leading reasoning. */
function survey(text: string): { paths: string[]; outside: string } {
  let paths: string[] = [];
  let outside = "";
  let depth = 0;
  for (let line of text.split("\n")) {
    if (depth === 0 && line.includes("</think>")) {
      [paths, outside, line] = [[], "", line.split("</think>").at(-1) ?? ""];
    }
    const path = OPENING.exec(line)?.[1];
    if (path !== undefined && depth++ === 0) paths.push(path.replace(/^\.\//, ""));
    if (depth === 0) outside += `${line}\n`;
    else if (CLOSING.test(line)) depth--;
  }
  return { paths: [...new Set(paths)], outside };
}

function pathProblems(target: string, changed: readonly string[], all: readonly string[]): string[] {
  const supplied = profileOf(target).projectFiles.filter((path) => path !== "README.md");
  return changed.flatMap((path) => {
    if (!isProjectPath(path) || /(^|\/)(\.|node_modules(\/|$)|[^/]{200})/.test(path)) {
      return [`You may not write "${path}". Use a plain path inside the project.`];
    }
    if (supplied.includes(path)) return [`${path} is supplied. To add a package, write <package>NAME</package>.`];
    const other = [...all, ...supplied].find((each) => {
      const [a, b] = [`${path}/`.toLowerCase(), `${each}/`.toLowerCase()];
      return each !== path && (a.startsWith(b) || b.startsWith(a));
    });
    return other === undefined ? [] : [`${path} collides with ${other}. Choose another path.`];
  });
}

/** Reads a turn, in which the agent may write any file of the project that is not its tools' configuration. */
export function turnReply(target: string, existing: ReadonlyMap<string, string>): ReplyFormat<Turn> {
  return {
    parse(text) {
      const { paths, outside } = survey(text);
      const directives = [...outside.matchAll(DIRECTIVE)];
      const values = (tag: string): string[] =>
        directives
          .filter((match) => (match[1] ?? match[3] ?? match[5]) === tag)
          .map((match) => (match[2] ?? match[4] ?? "").trim());
      const [deleted, packages] = [values("delete"), values("package")];
      const kept = [...existing.keys()].filter((path) => !deleted.includes(path));
      const problems = [
        ...pathProblems(target, [...paths, ...deleted], [...paths, ...kept]),
        ...packages.flatMap((spec) => profileOf(target).checkPackage(spec)),
      ];
      if (problems.length > 0) throw new BadReply(problems.join("\n"));
      const onlyDirectives = paths.length === 0 && directives.length > 0 && !/<(file|edit)\b/.test(outside);
      if (paths.length === 0 && !onlyDirectives) {
        throw new BadReply('Put each file between a line <file path="PATH"> and a line </file>, or say <done/>.');
      }
      return {
        written: onlyDirectives ? new Map() : filesReply({ paths, existing }).parse(text),
        deleted,
        packages,
        entry: values("entry").at(-1),
        done: values("done").length > 0,
        note: outside.replaceAll(DIRECTIVE, "").trim(),
      };
    },
  };
}
