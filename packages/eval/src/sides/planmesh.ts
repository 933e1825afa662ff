import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { addSpending, type Commands, GRAPH_FILE, HaltError, isRest, NO_SPENDING, RunEvent } from "@planmesh/contracts";
import { parse } from "yaml";
import { z } from "zod";
import type { Claim } from "../results.ts";
import { runChild } from "./child.ts";
import { type Contestant, wholeRequest } from "./side.ts";

/** Less than a whole graph, since a build that stopped may have left an unfinished one. */
const Outline = z.object({ entry: z.string().optional(), components: z.record(z.string(), z.unknown()).default({}) });

async function outlineIn(folder: string): Promise<Pick<Claim, "entry" | "components">> {
  const path = join(folder, GRAPH_FILE);
  if (!existsSync(path)) return {};
  const { entry, components } = Outline.parse(parse(await readFile(path, "utf8")));
  return { entry, components: Object.keys(components).length };
}

function eventsIn(text: string): RunEvent[] {
  return text.split("\n").flatMap((line) => {
    try {
      return RunEvent.safeParse(JSON.parse(line)).data ?? [];
    } catch {
      return [];
    }
  });
}

/** Why the run did not succeed, or undefined where the fault is not in its work. */
function failureOf(last: RunEvent | undefined): string | undefined {
  if (last?.type === "planmesh.run.failed") return last.data.reason;
  return last?.type === "planmesh.run.paused" && last.data.reason !== "configuration" ? last.data.message : undefined;
}

/** 5 says that a part is unmet or unchecked. It still counts as a claim, since the change was committed. */
const DELIVERED: readonly (number | null)[] = [0, 5];

function flagsOf({ install, test, checks = [] }: Commands = {}): string[] {
  const given = Object.entries({ install, test }).flatMap(([name, command]) => (command ? `--${name}=${command}` : []));
  return [...given, ...checks.map((command) => `--check=${command}`)];
}

/** Planmesh as its users run it. `self` is the command that starts it. */
export function planmeshSide(self: readonly string[]): Contestant {
  return async ({ target, requests, commands, folder, logFolder, environment, signal }) => {
    const isChange = commands !== undefined || existsSync(join(folder, GRAPH_FILE));
    const requestPath = join(logFolder, "request.md");
    await writeFile(requestPath, wholeRequest(isChange ? requests.slice(-1) : requests));
    const command = isChange ? ["change", ...flagsOf(commands)] : ["build", "--target", target];
    const streams = { input: devNull, output: join(logFolder, "events.jsonl"), error: join(logFolder, "errors.log") };
    const argv = [...self, ...command, "--file", requestPath, "--yes", "--json", "-C", folder];
    const status = await runChild({ argv, cwd: dirname(folder), environment, streams, signal });

    const events = eventsIn(await readFile(streams.output, "utf8"));
    const succeeded = DELIVERED.includes(status);
    const detail = succeeded ? undefined : failureOf(events.findLast(isRest));
    if (!succeeded && detail === undefined) {
      const said = (await readFile(streams.error, "utf8")).trim().slice(-1_500);
      throw new HaltError(`planmesh ${command[0]} stopped with status ${status ?? "none"}:\n${said}`);
    }
    const spending = events
      .flatMap((event) => (event.type === "planmesh.call.settled" ? [event.data.spending] : []))
      .reduce(addSpending, NO_SPENDING);
    return { succeeded, detail, spending, ...(await outlineIn(folder)) };
  };
}
