import type { Service, ServiceOptions } from "@planmesh/bus";
import { type DecomposeTask, Decomposition, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import {
  CONTRACT_ADVICE,
  componentBriefing,
  planningNeeds,
  readPlan,
  refusalSections,
  samplesSection,
} from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import DECOMPOSE from "./decompose.md?raw";
import { splitModule } from "./split.ts";

export { splitModule };

/** The orchestrator validates the step against the graph as it then stands, and sends a refusal back here. */
async function decompose(input: DecomposeTask, context: ModelTaskContext): Promise<TaskResult> {
  const plan = await readPlan(context, input.plan);
  const neighbours = input.neighbours.map(
    ({ id, files, purpose, interface: declared }) => `### ${id} (${files[0]}): ${purpose}\n${declared.trimEnd()}`,
  );
  const briefing = await componentBriefing(context, plan, input, input.component.id === plan.root ? "all" : "cited");
  const task = [DECOMPOSE, CONTRACT_ADVICE, profileOf(plan.target).guides.planning, ...planningNeeds("", plan)];
  const decomposition = await context.ask({
    briefing,
    sections: [
      briefing.words.citing(),
      { title: "Other existing components", text: neighbours.join("\n\n"), expendable: 4 },
      await samplesSection(context, "The user's own tests; what they import must exist", input.acceptance, 4_000),
      { title: "Your task", text: task.join("\n").trimEnd() },
      { title: "Depth", text: input.childrenMaySplit ? "" : "This is the last level: no child can be split." },
      ...refusalSections(input.refusal),
    ],
    format: jsonReply(Decomposition, { earlier: input.refusal?.reply }),
  });
  return { kind: "decompose", decomposition };
}

export function startGraphBuilder(options: ServiceOptions): Promise<Service> {
  return startModelWorker("graph-builder", options, (input, context) =>
    input.kind === "split" ? splitModule(input, context) : decompose(input, context),
  );
}
