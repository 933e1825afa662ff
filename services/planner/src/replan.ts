import { GraphEdit, type ReplanTask, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import {
  bullets,
  CONTRACT_ADVICE,
  componentBriefing,
  contractsOf,
  describeContract,
  readPlan,
  refusalSections,
} from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import EDIT from "./prompts/edit.md?raw";
import REPLAN from "./prompts/replan.md?raw";

const TROUBLES = {
  rejected: "The reviewer rejected its code",
  contract: "Its contract is blamed",
  stuck: "Repairs have not made it pass",
};

const Replan = GraphEdit.pick({
  summary: true,
  components: true,
  addAssumptions: true,
  packages: true,
  devPackages: true,
});

export async function replan(input: ReplanTask, context: ModelTaskContext): Promise<TaskResult> {
  const plan = await readPlan(context, input.plan);
  const users = input.users.map((user) => `### ${user.id}\n${describeContract(plan, user)}`);
  const task = [REPLAN, EDIT, CONTRACT_ADVICE, profileOf(plan.target).guides.planning];
  const edit = await context.ask({
    briefing: {
      ...(await componentBriefing(context, plan, input)),
      contract: contractsOf(plan, [input.component, ...input.dependencies, ...input.users]),
    },
    sections: [
      { title: "Components that use it", text: users.join("\n\n"), expendable: 4 },
      { title: TROUBLES[input.cause], text: bullets(input.findings) },
      { title: "Your task", text: task.join("\n").trimEnd() },
      ...refusalSections(input.refusal),
    ],
    format: jsonReply(Replan, { earlier: input.refusal?.reply }),
  });
  return { kind: "replan", edit: GraphEdit.parse(edit) };
}
