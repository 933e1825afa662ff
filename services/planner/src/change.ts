import { type ChangeTask, Graph, GraphEdit, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import { CONTRACT_ADVICE, projectSections, refusalSections } from "@planmesh/prompts";
import { profileOf } from "@planmesh/targets";
import type { ModelTaskContext } from "@planmesh/worker";
import { z } from "zod";
import CHANGE from "./prompts/change.md?raw";
import EDIT from "./prompts/edit.md?raw";
import { Survey } from "./survey.ts";

const MAX_LOOKS = 3;

const Look = z.object({ read: z.array(z.string()).max(12), search: z.string().nullish() });

export async function planChange(input: ChangeTask, context: ModelTaskContext): Promise<TaskResult> {
  const graph = await context.bus.files.readJson(context.task.run, input.graph, Graph);
  const survey = new Survey(graph);
  survey.open([graph.root, ...(input.component ? [input.component] : [])]);
  survey.search(input.text);
  if (input.refusal) survey.open(Object.keys(GraphEdit.parse(JSON.parse(input.refusal.reply)).components));

  for (let looks = 0; ; looks += 1) {
    const mayLook = looks < MAX_LOOKS;
    const reply = await context.ask({
      instructions: [CHANGE, EDIT, CONTRACT_ADVICE, profileOf(graph.target).guides.planning].join("\n"),
      sections: [
        ...projectSections(graph, input.text, "overturning"),
        ...survey.sections(),
        {
          title: `The change${input.component ? `, which the user says concerns ${input.component}` : ""}`,
          text: input.text,
        },
        { title: "Now", text: mayLook ? "" : "You can read no more. Plan the change." },
        ...refusalSections(input.refusal),
      ],
      format: jsonReply(mayLook ? z.union([GraphEdit, Look]) : GraphEdit),
    });
    if ("summary" in reply) return { kind: "change", edit: reply };
    survey.open(reply.read);
    if (reply.search) survey.search(reply.search);
  }
}
