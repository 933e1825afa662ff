import type { Service, ServiceOptions } from "@planmesh/bus";
import { Review, type ReviewTask, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import {
  type Assignment,
  bullets,
  componentSections,
  fileBlocks,
  readPlan,
  readTexts,
  startModelWorker,
} from "@planmesh/worker";
import REVIEW from "./review.md?raw";

async function review(input: ReviewTask, assignment: Assignment): Promise<TaskResult> {
  const plan = await readPlan(assignment, input.plan);
  const verdict = await assignment.ask({
    instructions: REVIEW,
    sections: [
      ...(await componentSections(assignment, plan, input, { examples: "none" })),
      { title: "Its code", text: fileBlocks(await readTexts(assignment, input.code)) },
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
