import { Command } from "commander";
import { version } from "../../../package.json";
import type { Context } from "./context.ts";
import { EXIT } from "./exit.ts";
import { type Flags, OPTIONS } from "./flags.ts";

/** Gives the exit status, or nothing for 0. */
type Action = (context: Context, words: string[]) => Promise<number> | Promise<void>;

interface Entry {
  summary: string;
  flags?: (keyof Flags)[];
  examples?: string[];
  /** Each command loads only what it needs, so that `--help` loads nothing. */
  load(): Promise<Action>;
}

const WORKING: (keyof Flags)[] = ["model", "concurrency", "sandbox", "record", "replay"];
const RUNNING: (keyof Flags)[] = ["yes", "maxTokens", "maxCost", ...WORKING];
const ASKING: (keyof Flags)[] = ["file", "input", "acceptance", ...RUNNING];
const SETUP: (keyof Flags)[] = ["install", "test", "check"];

const COMMANDS: Record<string, Record<string, Entry>> = {
  "Build:": {
    "build [text...]": {
      summary: "build a requirement; without one, continue, or rebuild what is stale",
      flags: [...ASKING, "target", "dryRun"],
      examples: [
        'build "A command that counts words" -C words',
        "build --file spec.md --yes --max-tokens 500000",
        "build --dry-run",
      ],
      load: async () => (await import("./commands/build.ts")).build,
    },
    "plan [text...]": {
      summary: "write planmesh.yaml and stop, for you to read and edit",
      flags: [...ASKING, "target"],
      examples: ['plan "A URL shortener" --target typescript'],
      load: async () => (await import("./commands/build.ts")).build,
    },
    "demo [name]": {
      summary: "build a shipped example from its recorded replies",
      flags: ["live", ...RUNNING],
      examples: ["demo", "demo todo -C /tmp/todo"],
      load: async () => (await import("./commands/demo.ts")).demo,
    },
  },
  "Change:": {
    "change [text...]": {
      summary: "ask for a feature or a fix in any git repository, as one proven commit",
      flags: [...ASKING, "each", "component", "dryRun", "branch", ...SETUP],
      examples: [
        'change "Add a --json flag"',
        'change "An empty file crashes it" --component reader --yes',
        'change "Cap the fee at 50" --dry-run',
        "change --each backlog.md --yes --max-cost 5",
        'change "Drop the cache" --branch no-cache --test "make test"',
      ],
      load: async () => (await import("./commands/build.ts")).change,
    },
    "regen <id>": {
      summary: "write one component again",
      flags: ["note", ...RUNNING],
      examples: ['regen parser --note "No regular expressions"'],
      load: async () => (await import("./commands/build.ts")).regen,
    },
    "tidy [id]": {
      summary: "split and simplify what is over the limits, with behaviour unchanged",
      flags: [...RUNNING, "dryRun", ...SETUP],
      examples: ["tidy --dry-run", "tidy src/shop/cart.py"],
      load: async () => (await import("./commands/health.ts")).tidy,
    },
    "undo [run]": {
      summary: "commit the reverse of a run's changes; by default, the last run's",
      load: async () => (await import("./commands/commits.ts")).undo,
    },
    init: {
      summary: "keep an existing repository's commands in a short planmesh.yaml. No model",
      flags: SETUP,
      examples: ["init", 'init --test "make test" --check "make lint"'],
      load: async () => (await import("./commands/check.ts")).init,
    },
    adopt: {
      summary: "bring files, imports and exports that you added into the graph",
      flags: ["sandbox"],
      load: async () => (await import("./commands/check.ts")).adopt,
    },
  },
  "Decide:": {
    "answer [answers...]": {
      summary: "answer the open questions, in order, and go on",
      flags: ["run", ...RUNNING],
      examples: ['answer "SQLite" ""   # an empty answer takes the suggestion', "answer --yes"],
      load: async () => (await import("./commands/decide.ts")).decide,
    },
    approve: {
      summary: "approve the plan of a change, and go on",
      flags: ["run", ...RUNNING],
      load: async () => (await import("./commands/decide.ts")).decide,
    },
    resume: {
      summary: "continue a paused or failed run, such as one that has no folder",
      flags: ["run", ...RUNNING],
      examples: ["resume --run nightly-7 --max-tokens 900000"],
      load: async () => (await import("./commands/decide.ts")).decide,
    },
    "accept [run]": {
      summary: "sign off a verified build",
      flags: ["note"],
      examples: ['accept --note "Tried on real data"'],
      load: async () => (await import("./commands/decide.ts")).accept,
    },
    "cancel [run]": {
      summary: "stop a run for good, or close a project",
      load: async () => (await import("./commands/decide.ts")).cancel,
    },
  },
  "Look:": {
    "status [run]": {
      summary: "where the last run stands",
      examples: ["status --json"],
      load: async () => (await import("./commands/look.ts")).status,
    },
    "diff [run]": {
      summary: "a run's changes to the files; by default, the last run's",
      load: async () => (await import("./commands/commits.ts")).diff,
    },
    "show <id>": {
      summary: "one component's contract and history",
      flags: ["run"],
      examples: ["show parser"],
      load: async () => (await import("./commands/look.ts")).show,
    },
    graph: {
      summary: "the components, or any repository's modules, and their edges",
      flags: ["format", "run"],
      examples: ["graph", "graph --format mermaid"],
      load: async () => (await import("./commands/look.ts")).graph,
    },
    "report [run]": {
      summary: "requirement → component → test → result, with cost",
      load: async () => (await import("./commands/look.ts")).report,
    },
    check: {
      summary: "do the tests and checks pass, and does the code match its graph? No model, no servers",
      flags: ["sandbox", ...SETUP],
      load: async () => (await import("./commands/check.ts")).check,
    },
    health: {
      summary: "long modules, complex functions, duplicates, cycles and untested modules, worst first. No model",
      examples: ["health", "health --json"],
      load: async () => (await import("./commands/health.ts")).health,
    },
  },
  "Operate:": {
    up: {
      summary: "keep the whole system up, with its dashboard",
      flags: WORKING,
      examples: ["up -C calculator"],
      load: async () => (await import("./commands/host.ts")).up,
    },
    "serve <roles...>": {
      summary: "run only the named services, on NATS_URL",
      flags: WORKING,
      examples: ["serve coder --concurrency 4", "serve orchestrator gateway", "serve all"],
      load: async () => (await import("./commands/host.ts")).serve,
    },
    mcp: {
      summary: "serve the Model Context Protocol on standard input and output, for editors and agents",
      flags: ["maxTokens", "maxCost", ...WORKING],
      examples: ["mcp -C shop --model my-model"],
      load: async () => (await import("./commands/mcp.ts")).mcp,
    },
    runs: {
      summary: "list runs, newest first",
      load: async () => (await import("./commands/operate.ts")).runs,
    },
    "watch [run]": {
      summary: "follow a run from its start",
      examples: ["watch", "watch nightly-7 --json"],
      load: async () => (await import("./commands/operate.ts")).watch,
    },
    "push <name>": {
      summary: "give a running system this repository as a project, for any client to change",
      flags: ["force", "maxTokens", "maxCost", "concurrency", ...SETUP],
      examples: ["push shop", 'push shop --test "make test" --max-cost 50'],
      load: async () => (await import("./commands/operate.ts")).push,
    },
    "pull <run>": {
      summary: "write a run's result as a git repository, or commit what has landed in a project",
      examples: ["pull nightly-7 -C app", "pull shop"],
      load: async () => (await import("./commands/operate.ts")).pull,
    },
    "dlq <action> [letter]": {
      summary: "list, show, replay or drop dead letters",
      flags: ["run", "all"],
      examples: ["dlq list", "dlq show nightly-7.t4.1", "dlq replay --run nightly-7", "dlq drop --all"],
      load: async () => (await import("./commands/operate.ts")).dlq,
    },
    doctor: {
      summary: "check servers, sandbox and endpoint, and name each fix",
      flags: ["model", "sandbox"],
      examples: ["doctor --model my-model"],
      load: async () => (await import("./commands/host.ts")).doctor,
    },
    "eval [tasks...]": {
      summary: "measure success and cost against a single agent",
      flags: [
        "repository",
        "commit",
        "request",
        "install",
        "test",
        "check",
        "repositories",
        "side",
        "repeats",
        "baseline",
        "baselineCommand",
        "out",
        "model",
        "concurrency",
        "maxTokens",
        "maxCost",
        "sandbox",
      ],
      examples: [
        "eval --model my-model --repeats 3",
        "eval ./my-task --side planmesh --json",
        "eval --commit HEAD --baseline mini-swe-agent",
      ],
      load: async () => (await import("./commands/eval.ts")).evaluate,
    },
  },
};

const EPILOGUE = `
Start with: planmesh demo
Exit status: 0 done and verified, 1 could not be done, 2 usage, input or configuration,
3 waiting for a person, 4 budget spent, 5 delivered with a part unmet or unchecked, 130 interrupted.`;

export function createProgram(): Command {
  const program = new Command("planmesh")
    .description("Turns a requirement into tested software, and a request into a proven commit.")
    .version(version)
    .addOption(OPTIONS.C())
    .addOption(OPTIONS.json())
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", EPILOGUE)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage));
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [usage, { summary, flags = [], examples = [usage.split(" ")[0]], load }] of Object.entries(entries)) {
      const command = program.command(usage).description(summary);
      for (const flag of flags) command.addOption(OPTIONS[flag]());
      command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  planmesh ${example}`).join("\n")}`);
      command.action(async () => {
        const [{ perform }, action] = await Promise.all([import("./context.ts"), load()]);
        await perform(command.name(), command.optsWithGlobals<Flags>(), (context) => action(context, command.args));
      });
    }
  }
  return program;
}
