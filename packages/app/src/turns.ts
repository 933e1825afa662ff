import { finishDelivery, withTurn as inTurn } from "@planmesh/repository";
import type { Request } from "./request.ts";

const LOOKING = new Set(["status", "graph", "show", "report", "check", "diff", "health"]);

/** These work on no project of the user's, or are run by git itself. */
const APART = new Set(["doctor", "serve", "eval", "merge-graph"]);

/** Whichever command comes next in a folder finishes the delivery that was interrupted there. It waits for nobody. */
export async function finishInterruptedDelivery(request: Request): Promise<void> {
  if (!APART.has(request.command)) await finishDelivery(request.folder, (line) => request.notify(line));
}

/**
 * Every operation that reads or writes a folder's project goes through this, before it reads the folder. It finishes
 * a delivery that was interrupted there. Commands that write wait for each other; those that only look wait for none.
 */
export async function withTurn<Value>(request: Request, use: () => Promise<Value>): Promise<Value> {
  const { folder, command, signal, options } = request;
  const tell = (line: string): void => request.notify(line);
  const onlyLooks = LOOKING.has(command) || (command === "build" && options.dryRun);
  if (!onlyLooks) return inTurn(folder, { command, signal, tell }, use);
  await finishInterruptedDelivery(request);
  return use();
}
