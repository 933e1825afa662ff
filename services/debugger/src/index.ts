import type { Service, ServiceOptions } from "@planmesh/bus";
import { type DiagnoseTask, Diagnosis, type TaskResult } from "@planmesh/contracts";
import { jsonReply } from "@planmesh/model";
import { bullets, componentSections, fileBlocks, readPlan, readTexts } from "@planmesh/prompts";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import DIAGNOSE from "./diagnose.md?raw";

async function diagnose(input: DiagnoseTask, context: ModelTaskContext): Promise<TaskResult> {
  const plan = await readPlan(context, input.plan);
  const blocks = async (files: DiagnoseTask["code"]): Promise<string> => fileBlocks(await readTexts(context, files));
  const diagnosis = await context.ask({
    instructions: DIAGNOSE,
    sections: [
      ...(await componentSections(context, plan, input, { examples: "all" })),
      { title: "Its code", text: await blocks(input.code) },
      { title: "Its tests", text: await blocks(input.tests), expendable: 1 },
      { title: "The user's own tests", text: await blocks(input.acceptance), expendable: 1 },
      { title: "Documentation of the installed packages; trust it over your memory", text: input.docs, expendable: 2 },
      { title: "Earlier diagnoses, which did not make it pass", text: bullets(input.earlier), expendable: 3 },
      { title: "The failure", text: input.failure },
    ],
    format: jsonReply(Diagnosis, {
      check: ({ blame, component }) =>
        blame === "dependency" && !component ? ['Name the dependency in "component".'] : [],
    }),
  });
  return { kind: "diagnose", ...diagnosis };
}

export function startDebugger(options: ServiceOptions): Promise<Service> {
  return startModelWorker("debugger", options, diagnose);
}
