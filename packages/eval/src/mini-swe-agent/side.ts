import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { devNull, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { addSpending, costOf, HaltError, InputError, NO_SPENDING, Usage } from "@planmesh/contracts";
import { modelSettings } from "@planmesh/model";
import type { Files, Sandbox } from "@planmesh/sandbox";
import type { Environment } from "@planmesh/settings";
import { prepareProject } from "@planmesh/verify";
import { stringify } from "yaml";
import { z } from "zod";
import { budgetLimits } from "../agent/budget.ts";
import { readProject, updateFiles } from "../folders.ts";
import { withRetries } from "../retries.ts";
import { runChild } from "../sides/child.ts";
import type { Contestant, StepRequest } from "../sides/side.ts";
import { projectOf } from "../task.ts";
import bridge from "./planmesh_bridge.py?raw";
import { runAgentCommand } from "./shell.ts";

const MAX_CALLS = 100;
const ENTRY_FILE = "ENTRY";
const INSTALL = "Install mini-swe-agent 2, as with `pipx install mini-swe-agent`, so that `mini` is on the PATH.";

const Message = z.union([z.object({ command: z.string() }), z.object({ usage: Usage.omit({ estimated: true }) })]);
type Message = z.infer<typeof Message>;
const Trajectory = z.object({
  info: z.object({ exit_status: z.string() }),
  messages: z.array(z.object({ content: z.unknown() })),
});
/** The ways to end that are the agent's own. Any other is a fault of the endpoint or the set-up. */
const ENDINGS = ["Submitted", "LimitsExceeded", "RepeatedFormatError", "ContextWindowExceededError"];

/** The request, with what Planmesh's side is told by flags or knows of itself. */
function taskOf({ requests, target, commands }: StepRequest, isProgram: boolean): string {
  const form = target === "python" ? "python -m PACKAGE.MODULE" : "node --import tsx src/FILE.ts";
  const notes = [
    "Commands have no network, and only the project's folder is kept between them.",
    commands?.test && `Tests are run with \`${commands.test}\`.`,
    !commands && `Write ${target}, under src/.`,
    isProgram && `Keep the command that starts the program in the file ${ENTRY_FILE}, in the form \`${form}\`.`,
  ];
  return `${requests.at(-1)}\n\n${notes.filter(Boolean).join(" ")}`;
}

/** Runs `mini` with its own prompts for text replies, and answers what it asks of the bridge. */
async function runMini(step: StepRequest, task: string, answer: (message: Message) => Promise<object>) {
  const { environment, logFolder } = step;
  const { model, baseUrl, query, apiKey, totalSeconds } = modelSettings(environment, "coder");
  const extras = { extra_headers: { "X-Planmesh-Task": "baseline" }, extra_query: query };
  const config = {
    run: { task },
    agent: { agent_class: "default", step_limit: MAX_CALLS, cost_limit: 0 },
    environment: { environment_class: "planmesh_bridge.Environment" },
    model: {
      model_class: "planmesh_bridge.Model",
      model_name: `openai/${model}`,
      cost_tracking: "ignore_errors",
      set_cache_control: null,
      model_kwargs: { api_base: baseUrl, timeout: totalSeconds, ...extras },
    },
  };
  const cwd = await mkdtemp(join(tmpdir(), "planmesh-mini-"));
  const fault = new AbortController();
  const serve = async (socket: Socket) => {
    const [line] = await once(createInterface(socket), "line");
    socket.end(JSON.stringify(await answer(Message.parse(JSON.parse(line)))));
  };
  const server = createServer((socket) => serve(socket).catch((error: unknown) => fault.abort(error)));
  const trajectory = join(logFolder, "trajectory.json");
  const streams = { input: devNull, output: join(logFolder, "output.log"), error: join(logFolder, "errors.log") };
  try {
    await once(server.listen(join(cwd, "bridge")), "listening");
    await writeFile(join(cwd, "planmesh_bridge.py"), bridge);
    await writeFile(join(cwd, "planmesh.yaml"), stringify(config, { version: "1.1" }));
    const variables = {
      PLANMESH_BRIDGE: join(cwd, "bridge"),
      PYTHONPATH: cwd,
      OPENAI_API_KEY: apiKey ?? "none",
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      MSWEA_CONFIGURED: "true",
      MSWEA_GLOBAL_CONFIG_DIR: cwd,
      MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: "6",
    };
    const argv = ["mini", "-c", "mini_textbased.yaml", "-c", "planmesh.yaml", "-o", trajectory];
    const signal = AbortSignal.any([step.signal, fault.signal]);
    await runChild({ argv, cwd, environment: { ...environment, ...variables }, streams, signal });
  } finally {
    server.close();
    await rm(cwd, { recursive: true, force: true });
  }
  const text = await readFile(trajectory, "utf8").catch(async () => {
    const said = (await readFile(streams.error, "utf8")).trim().slice(-1_000);
    throw new InputError(`mini-swe-agent did not start. ${INSTALL}\n${said}`);
  });
  const { info, messages } = Trajectory.parse(JSON.parse(text));
  if (ENDINGS.includes(info.exit_status)) return info.exit_status;
  throw new HaltError(`mini-swe-agent stopped: ${String(messages.at(-1)?.content).slice(0, 1_000)}`);
}

/** Refuses what would stop this side only after the other has been paid for. */
export function checkMiniSweAgent(environment: Environment): void {
  const { model, price, record, replay } = modelSettings(environment, "coder");
  const folders = environment.PATH?.split(delimiter) ?? [];
  if (!folders.some((folder) => existsSync(join(folder, "mini")))) throw new InputError(INSTALL);
  if (record ?? replay)
    throw new InputError("mini-swe-agent's calls can't be recorded or replayed. Use --side planmesh.");
  if (budgetLimits(environment).maxCost !== undefined && !price) {
    throw new InputError(`--max-cost needs the price of ${model}. Set PLANMESH_PRICE, or use --max-tokens.`);
  }
}

/** The real mini-swe-agent, with the coder's model. Its loop runs on this machine, and its commands in the sandbox. */
export function miniSweAgentSide(sandbox: Sandbox, isProgram: boolean): Contestant {
  return async (step) => {
    const { folder, environment, signal, commands = {} } = step;
    const { model = "", price } = modelSettings(environment, "coder");
    const { maxTokens = Infinity, maxCost = Infinity } = budgetLimits(environment);
    const before = await readProject(folder);
    let files: Files = new Map([...before, ...(await readHistory(folder))]);
    if (files.size === 0) ({ files } = await prepareProject(sandbox, projectOf(step), files, signal));
    let spending = NO_SPENDING;

    const ending = await runMini(step, taskOf(step, isProgram), async (message) => {
      if ("usage" in message) {
        const usage = { ...message.usage, estimated: false };
        spending = addSpending(spending, { ...usage, calls: 1, costUsd: costOf(usage, price), models: [model] });
        const tokens = spending.inputTokens + spending.outputTokens;
        return { spent: tokens >= maxTokens || (spending.costUsd ?? 0) >= maxCost };
      }
      const run = () => runAgentCommand(sandbox, { files, commands, signal }, message.command);
      const outcome = await withRetries(run, signal);
      files = outcome.files;
      return { output: outcome.output, returncode: outcome.exitCode ?? -1, exception_info: outcome.problem };
    });

    // What the agent did to .git stays in the sandbox, since git would run hooks and settings that it finds there.
    await updateFiles(folder, before, new Map([...files].filter(([path]) => !path.startsWith(".git/"))));
    const entry =
      Buffer.from(files.get(ENTRY_FILE) ?? [])
        .toString()
        .trim() || step.entry;
    const succeeded = ending === "Submitted";
    return { succeeded, detail: succeeded ? undefined : `It ended with ${ending}.`, entry, spending };
  };
}

async function readHistory(folder: string): Promise<[string, Uint8Array][]> {
  const history = existsSync(join(folder, ".git")) ? await readProject(join(folder, ".git")) : [];
  return [...history].map(([path, bytes]) => [`.git/${path}`, bytes]);
}
