import { availableParallelism } from "node:os";
import { type Service, type ServiceOptions, startWorker } from "@planmesh/bus";
import type { InputFor, TaskResult } from "@planmesh/contracts";
import type { Sandbox } from "@planmesh/sandbox";
import { cacheFolderOf, numberSetting } from "@planmesh/settings";
import {
  lookUpDocs,
  prepareProject,
  verifyComponent,
  verifyProject,
  warmCleanStart,
  workspaceOf,
} from "@planmesh/verify";
import { lookUp, prove, type RunnerContext, storeScreenshot, survey } from "./repository.ts";
import { baseline, integrate } from "./suites.ts";
import { openWorkspace } from "./workspace.ts";

async function run(input: InputFor<"runner">, context: RunnerContext): Promise<TaskResult> {
  if (input.kind === "survey") return survey(input, context);
  if (input.kind === "baseline") return baseline(input, context);
  if (input.kind === "prove") return prove(input, context);
  if (input.kind === "integrate") return integrate(input, context);
  if (input.kind === "look-up") return lookUp(input, context);
  const { bus, task, signal } = context;
  const { project } = input;
  // TypeScript's imports are resolved outside the sandbox, and may name JSON.
  const listed = project.target === "typescript" ? /\.json$/ : undefined;
  const { files, sandbox } = await openWorkspace(context, input.tree ?? { overlay: input.files }, { listed });
  switch (input.kind) {
    case "prepare": {
      const prepared = await prepareProject(sandbox, project, files, signal, input.earlier);
      return { kind: "prepare", files: await bus.files.write(task.run, prepared.files), problems: prepared.problems };
    }
    case "docs":
      return { kind: "docs", docs: await lookUpDocs(sandbox, project, files, input.about, signal) };
    case "verify": {
      warmCleanStart(workspaceOf(sandbox, project, files), input.subject.drivesEntry);
      const plant = input.plant && { ...input.plant, before: await bus.files.readAll(task.run, input.plant.before) };
      const verified = await verifyComponent(sandbox, project, files, input.subject, signal, plant);
      const { typeWarnings: _typeWarnings, ...result } = verified;
      return { kind: "verify", ...result };
    }
    case "final": {
      const final = await verifyProject(sandbox, project, files, input, signal);
      return { kind: "final", ...final, screenshot: await storeScreenshot(context, final.screenshot) };
    }
  }
}

/** The only service that executes generated code. Whoever opened the sandbox closes it. */
export function startRunner(options: ServiceOptions, sandbox: Sandbox): Promise<Service> {
  const slots =
    numberSetting(options.environment, "PLANMESH_RUNNER_SLOTS", { min: 1, integer: true }) ??
    availableParallelism() + 1;
  const cacheFolder = cacheFolderOf(options.environment);
  return startWorker({
    ...options,
    role: "runner",
    slots,
    handle: (input, context) => run(input, { ...context, sandbox, cacheFolder }),
  });
}
