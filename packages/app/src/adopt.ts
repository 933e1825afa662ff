import { type Component, GRAPH_FILE, type Graph, InputError, LOCK_FILE } from "@planmesh/contracts";
import {
  adoptFindings,
  checkGraph,
  describeEdit,
  pathsToInspect,
  projectOf,
  relock,
  renderGraph,
  renderLock,
  underTest,
  unlistedPackages,
} from "@planmesh/graph";
import { withSandbox } from "@planmesh/host/sandbox";
import { allFiles, lastGenerated, type WorkingCopy, writeProjectFiles } from "@planmesh/repository";
import type { Sandbox } from "@planmesh/sandbox";
import { textOf } from "@planmesh/target-tools";
import { inspectFiles, verifyComponent } from "@planmesh/verify";
import { withProject } from "./project.ts";
import { commandLine, type Request } from "./request.ts";

/** The graph with what people added. New exports whose declarations don't stand alone are left for them to declare. */
async function adopted(
  { graph, snapshot, assessment }: WorkingCopy,
  sandbox: Sandbox,
  { folder, signal }: Request,
): Promise<{ after: Graph; left: string[]; unlisted: string[] }> {
  const [project, files] = [projectOf(graph), await allFiles(snapshot)];
  const inspections = await inspectFiles(sandbox, project, files, pathsToInspect(graph, assessment), signal);
  const generated = new Map<string, string>();
  for (const [id, component] of Object.entries(graph.components)) {
    const [module = ""] = component.files;
    if (inspections.has(module)) generated.set(id, (await lastGenerated(folder, id, module)) ?? "");
  }
  const after = adoptFindings(graph, assessment, inspections, {
    current: (path) => textOf(files, path) ?? "",
    generated,
  });
  const left: string[] = [];
  for (const [id, before] of Object.entries(graph.components)) {
    const component = after.components[id] as Component;
    if (component.interface === before.interface) continue;
    const subject = {
      ...underTest(id, after, (other) => after.components[other], {}),
      tests: undefined,
      keep: [],
      byPerson: true,
    };
    const { outcome, account } = await verifyComponent(sandbox, project, files, subject, signal);
    if (outcome !== "contract-refused") continue;
    after.components[id] = { ...component, interface: before.interface };
    left.push(`${id}: ${account}`);
  }
  return { after, left, unlisted: unlistedPackages(graph, inspections) };
}

export function adopt(request: Request): Promise<{ edits: string[]; left: string[]; unlisted: string[] }> {
  const { folder } = request;
  return withProject(request, async (project) => {
    const { graph, graphText, lock, assessment } = project;
    if (!lock) throw new InputError(`The project has not been built. First run: ${commandLine(request, "build")}`);
    const { after, left, unlisted } = await withSandbox(request, (sandbox) => adopted(project, sandbox, request));
    const problems = checkGraph(after).map(({ message }) => message);
    if (problems.length > 0)
      throw new InputError(`The code can't be adopted as it is, and nothing was changed.\n${problems.join("\n")}`);

    const edits = describeEdit(graph, after);
    if (edits.length > 0) {
      await writeProjectFiles(folder, {
        [GRAPH_FILE]: renderGraph(after, graphText),
        [LOCK_FILE]: renderLock(relock(lock, after, assessment)),
      });
    }
    return { edits, left, unlisted };
  });
}
