import picomatch from "picomatch";
import { quote, tableOf } from "../tree.ts";
import { type Package, scriptOf } from "./packages.ts";

/** One command of a script, and the package in whose folder it runs. */
export interface Step {
  owner: Package;
  command: string;
  /** The package script that it is written in. */
  script: string;
}

const CHECK_SCRIPT = /^(test:)?(lint|eslint|prettier|format|style|types?|type-?check|check-?types|tsc)(:|$)/;
const CHECK_PROGRAM =
  /^((npx|pnpm( exec)?|yarn) +)?((eslint|prettier|biome|oxlint|standard|semistandard|xo|jshint|tslint|stylelint|tsd|knip|publint|attw)( |$)|(vue-)?tsc\b.*--noEmit)/;
const RUNNER = /\b(vitest|jest|mocha)\b|--test\b/;
const ONE_SCRIPT =
  /^(npm|pnpm|yarn)(?: +(?:-s|--silent))?( +run(?:-script)?)?(?: +(?:-s|--silent))? +(\w[\w:.-]*)(?: +(.*))?$/;
const SEVERAL_SCRIPTS = /^(?:run-[sp]|npm-run-all) +(.*)$/;
const IN_EVERY_WORKSPACE =
  /^(npm .*(--workspaces|-ws)\b|pnpm .*(-r|--recursive)\b|yarn workspaces |(npx |pnpm |yarn )?(turbo|lerna) )/;

/** A command's parts between `&&` and `;`. One with any other control of flow stays whole. */
function partsOf(command: string): string[] {
  const masked = command.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/g, (text) => "_".repeat(text.length));
  if (/\|\||[(){}`#\n]|\$\?|(^|[;&] *)(if|for|while|case) /.test(masked)) return [command];
  let start = 0;
  return [...masked.matchAll(/&&|;|$/g)].flatMap(({ index, 0: separator }) => {
    const part = command.slice(start, index).trim();
    start = index + separator.length;
    return part || [];
  });
}

/** What a command comes to, with the package scripts that it runs written out. */
export function stepsOf(command: string, owner: Package, workspaces: Package[], within: string[] = []): Step[] {
  const run = (name: string, inside: Package, added = ""): Step[] => {
    const mark = `${inside.folder}\0${name}`;
    if (within.includes(mark)) return [];
    return [`pre${name}`, name, `post${name}`].flatMap((each) => {
      const text = scriptOf(inside, each);
      if (text === undefined || /no test specified/.test(text)) return [];
      const whole = each === name ? `${text} ${added}` : text;
      const steps = stepsOf(whole.trim(), inside, inside === owner ? workspaces : [], [...within, mark]);
      return steps.map((step) => ({ ...step, script: step.script || each }));
    });
  };
  const parts = partsOf(command);
  if (parts.some((part) => /^cd /.test(part))) return [{ owner, command, script: "" }];
  return parts.flatMap((part) => {
    if (workspaces.length > 0 && IN_EVERY_WORKSPACE.test(part) && !/--(filter|scope|include|exclude)| -F/.test(part)) {
      const names = part.split(/ +/).filter((word) => workspaces.some((one) => scriptOf(one, word)));
      if (names.length > 0) return names.flatMap((name) => workspaces.flatMap((one) => run(name, one)));
    }
    const [, manager, , name = "", rest = ""] = ONE_SCRIPT.exec(part) ?? [];
    const forScript = rest === "" || rest.startsWith("-- ") || (manager !== "npm" && !/^(-r|--filter|-F)/.test(rest));
    if (scriptOf(owner, name) !== undefined && forScript) return run(name, owner, rest.replace(/^-- /, ""));
    const patterns = SEVERAL_SCRIPTS.exec(part)?.[1]?.match(/(?<![\w-])\w[\w:*.-]*/g) ?? [];
    const names = patterns.flatMap((pattern) =>
      Object.keys(tableOf(owner.manifest.scripts)).filter((one) => picomatch.isMatch(one, pattern)),
    );
    return names.length > 0 ? names.flatMap((one) => run(one, owner)) : { owner, command: part, script: "" };
  });
}

export function isCheck({ command, script }: Step): boolean {
  return CHECK_PROGRAM.test(command) || (CHECK_SCRIPT.test(script) && !RUNNER.test(command));
}

/** The step as its package manager would run it. */
export function lineOf({ owner: { folder, manifest }, command, script }: Step): string {
  const variables = {
    npm_lifecycle_event: script,
    npm_package_name: manifest.name,
    npm_package_version: manifest.version,
  };
  const set = Object.entries(variables).map(([name, value]) => `${name}=${quote(String(value ?? ""))}`);
  return `(cd ${quote(`./${folder}`)} && PATH="$PWD/node_modules/.bin:$PATH" ${set.join(" ")} sh -c ${quote(command)})`;
}

/** A script that runs every step, whichever fail, and ends with the last failure's status. */
export function allOf(steps: Step[], lineFor: (step: Step) => string = lineOf): string {
  const lines = steps.map((step) =>
    /^(export|set|\.) /.test(step.command) ? step.command : `${lineFor(step)} || status=$?`,
  );
  return ["status=0", ...lines, "exit $status"].join("\n");
}
