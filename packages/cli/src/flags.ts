import type { Options } from "@planmesh/app/request";
import { InvalidArgumentError, Option } from "commander";

export interface Flags extends Options {
  json?: boolean;
  concurrency?: number;
  maxTokens?: number;
  maxCost?: number;
  component?: string;
  format?: "tree" | "mermaid" | "dot" | "json";
  live?: boolean;
  all?: boolean;
  side?: string;
  repeats?: number;
  baseline?: "built-in" | "mini-swe-agent";
  baselineCommand?: string;
  repository?: string;
  commit?: string;
  request?: string;
  repositories?: string;
  out?: string;
}

function positive(whole: boolean): (text: string) => number {
  return (text) => {
    const value = Number(text.replaceAll("_", ""));
    if (value > 0 && (whole ? Number.isSafeInteger(value) : Number.isFinite(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number above 0.`);
  };
}

function repeatable(path: string, earlier: string[] = []): string[] {
  return [...earlier, path];
}

export const OPTIONS: Record<keyof Flags, () => Option> = {
  C: () => new Option("-C <dir>", "the project's folder"),
  file: () => new Option("--file <path>", "read the text from a file, or from standard input with -"),
  input: () => new Option("--input <path>", "a sample file or folder of yours; can repeat").argParser(repeatable),
  acceptance: () =>
    new Option("--acceptance <path>", "tests of yours that must pass; can repeat").argParser(repeatable),
  yes: () => new Option("-y, --yes", "ask nothing: record assumptions, approve plans"),
  json: () => new Option("--json", "JSON on standard output"),
  target: () => new Option("--target <name>", "the language; otherwise the planner takes it from the requirement"),
  model: () => new Option("--model <name>", "the model, or local:NAME_OR_PATH to run one with llama.cpp"),
  concurrency: () => new Option("--concurrency <n>", "model calls in flight").argParser(positive(true)),
  maxTokens: () => new Option("--max-tokens <n>", "the run's budget in tokens").argParser(positive(true)),
  maxCost: () => new Option("--max-cost <usd>", "the run's budget in US dollars").argParser(positive(false)),
  sandbox: () => new Option("--sandbox <kind>", "where tests run").choices(["bubblewrap", "docker", "none"]),
  record: () => new Option("--record <dir>", "save the model's replies"),
  replay: () => new Option("--replay <dir>", "serve saved replies in place of a model").conflicts("record"),
  dryRun: () => new Option("--dry-run", "say what would be done, and change nothing"),
  branch: () => new Option("--branch <name>", "commit to this branch, and leave the working tree alone"),
  each: () =>
    new Option("--each <path>", "a backlog: each item of a Markdown list, or each file of a folder").conflicts([
      "file",
      "component",
    ]),
  force: () => new Option("--force", "drop the changes that have landed there and that you have not pulled"),
  install: () => new Option("--install <command>", "how to install the repository's packages"),
  test: () => new Option("--test <command>", "how to run its tests"),
  check: () =>
    new Option("--check <command>", "a lint or type command that must pass; can repeat").argParser(repeatable),
  component: () => new Option("--component <id>", "the component that it concerns"),
  note: () => new Option("--note <text>", "a note, which is kept"),
  format: () => new Option("--format <name>", "how to draw it").choices(["tree", "mermaid", "dot", "json"]),
  live: () => new Option("--live", "ask the configured model in place of the recording"),
  run: () => new Option("--run <run>", "the run that is meant"),
  all: () => new Option("--all", "every dead letter"),
  side: () => new Option("--side <name>", "whom to measure").choices(["planmesh", "baseline", "both"]),
  repeats: () => new Option("--repeats <n>", "runs of each task").argParser(positive(true)),
  baseline: () =>
    new Option("--baseline <name>", "the single agent")
      .choices(["built-in", "mini-swe-agent"])
      .conflicts("baselineCommand"),
  repository: () => new Option("--repository <path>", "where the commit is: a path or a URL; the default is here"),
  commit: () => new Option("--commit <commit>", "a real commit, to ask for on its parent and score by its tests"),
  request: () => new Option("--request <text>", "what to ask for, in place of the commit's message"),
  repositories: () => new Option("--repositories <dir>", "a folder of clones, in place of the tasks' URLs"),
  baselineCommand: () => new Option("--baseline-command <command>", "a shell command to stand in for the single agent"),
  out: () => new Option("--out <dir>", "where results are kept, and resumed from"),
};
