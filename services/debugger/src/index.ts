import type { Service, ServiceOptions } from "@planmesh/bus";
import { type ChangeInHand, type DiagnoseTask, Diagnosis, type Plan, type TaskResult } from "@planmesh/contracts";
import { jsonReply, type Section } from "@planmesh/model";
import {
  bullets,
  changeBriefing,
  componentBriefing,
  FileTree,
  fileBlocks,
  quoteFinder,
  readPlan,
  workSection,
} from "@planmesh/prompts";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import DIAGNOSE from "./diagnose.md?raw";
import DIAGNOSE_CHANGE from "./diagnose-change.md?raw";

function failureSections({ docs, earlier, failure }: DiagnoseTask, task: string): Section[] {
  return [
    { title: "Documentation of the installed packages; trust it over your memory", text: docs, expendable: 2 },
    { title: "Earlier diagnoses, which did not make it pass", text: bullets(earlier), expendable: 3 },
    { title: "The failure", text: failure },
    { title: "Your task", text: task.trim() },
  ];
}

async function diagnoseComponent(input: DiagnoseTask, plan: Plan, context: ModelTaskContext): Promise<Diagnosis> {
  const blocks = async (files: DiagnoseTask["code"]): Promise<string> =>
    fileBlocks(await new FileTree(context, files).texts());
  return context.ask({
    briefing: await componentBriefing(context, plan, input),
    sections: [
      { title: "Its code", text: await blocks(input.code) },
      { title: "Its tests", text: await blocks(input.tests), expendable: 1 },
      { title: "The user's own tests", text: await blocks(input.acceptance), expendable: 1 },
      ...failureSections(input, DIAGNOSE),
    ],
    mayRun: true,
    format: jsonReply(Diagnosis, {
      check: ({ blame, component }) =>
        blame === "dependency" && !component ? ['Name the dependency in "component".'] : [],
    }),
  });
}

async function diagnoseChange(
  input: DiagnoseTask & { change: ChangeInHand },
  plan: Plan,
  context: ModelTaskContext,
): Promise<Diagnosis> {
  const briefing = await changeBriefing(context, plan, input);
  const quotesIn = await quoteFinder(briefing, input.change);
  return context.ask({
    briefing,
    sections: [await workSection(briefing, "The change"), ...failureSections(input, DIAGNOSE_CHANGE)],
    mayRun: true,
    format: jsonReply(Diagnosis, { check: ({ blame, diagnosis }) => (blame === "test" ? quotesIn(diagnosis) : []) }),
  });
}

export async function diagnose(input: DiagnoseTask, context: ModelTaskContext): Promise<TaskResult> {
  const { change } = input;
  const plan = await readPlan(context, input.plan);
  const diagnosis = change
    ? diagnoseChange({ ...input, change }, plan, context)
    : diagnoseComponent(input, plan, context);
  return { kind: "diagnose", ...(await diagnosis) };
}

export function startDebugger(options: ServiceOptions): Promise<Service> {
  return startModelWorker("debugger", options, diagnose);
}
