import { InputError } from "@planmesh/contracts";
import type { Sandbox } from "@planmesh/sandbox";
import type { Environment } from "@planmesh/settings";
import { agentSide } from "../agent/agent.ts";
import type { CommitTask } from "../commits/commit-task.ts";
import { checkMiniSweAgent, miniSweAgentSide } from "../mini-swe-agent/side.ts";
import type { SideName } from "../results.ts";
import type { Task } from "../task.ts";
import { outsideSide } from "./outside.ts";
import { planmeshSide } from "./planmesh.ts";
import type { Contestant } from "./side.ts";

/** Who is given what. */
export interface Lineup {
  tasks: readonly (Task | CommitTask)[];
  sides: readonly SideName[];
  baseline?: "built-in" | "mini-swe-agent" | undefined;
  /** A shell command that stands in for the baseline. */
  baselineCommand?: string | undefined;
  /** The command that starts planmesh. */
  self: readonly string[];
  environment: Environment;
}

/** Throws `InputError` if the baseline can't take these tasks here. */
export function checkBaseline({ tasks, sides, baseline, baselineCommand, environment }: Lineup): void {
  if (!sides.includes("baseline") || baselineCommand !== undefined) return;
  if (baseline === "mini-swe-agent") checkMiniSweAgent(environment);
  else if (tasks.some((task) => "commit" in task)) {
    throw new InputError(
      "The built-in agent reads a whole project in every turn, so it takes no real commit. " +
        "Add --baseline mini-swe-agent, --baseline-command COMMAND or --side planmesh.",
    );
  }
}

export function sideOf(lineup: Lineup, side: SideName, sandbox: Sandbox, isProgram: boolean): Contestant {
  if (side === "planmesh") return planmeshSide(lineup.self);
  if (lineup.baselineCommand !== undefined) return outsideSide(lineup.baselineCommand);
  return (lineup.baseline === "mini-swe-agent" ? miniSweAgentSide : agentSide)(sandbox, isProgram);
}
