import type { Service, ServiceOptions } from "@planmesh/bus";
import { Review, type ReviewTask, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import { bullets, componentSections, fileBlocks, readPlan, readTexts } from "@planmesh/prompts";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import REVIEW from "./review.md?raw";

async function review(input: ReviewTask, context: ModelTaskContext): Promise<TaskResult> {
  const plan = await readPlan(context, input.plan);
  const verdict = await context.ask({
    instructions: REVIEW,
    sections: [
      ...(await componentSections(context, plan, input, { examples: "none" })),
      { title: "Its code", text: fileBlocks(await readTexts(context, input.code)) },
      { title: "Noted by the checks", text: bullets(input.warnings) },
    ],
    format: jsonReply(Review, {
      check: (it) =>
        it.verdict === "reject" && it.findings.length === 0 ? ["A rejection needs at least one finding."] : [],
    }),
  });
  return { kind: "review", ...verdict };
}

export function startReviewer(options: ServiceOptions): Promise<Service> {
  return startModelWorker("reviewer", options, review);
}
