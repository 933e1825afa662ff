// For an engine whose Compose networks reach no registry: run this first, where installs do reach one.
// It builds what compose.test.ts builds, which leaves the toolchains in the engine's volumes.
import { planmesh, removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

const project = tallyProject({ size: 1 });
const model = await startScriptedModel(project.reply);
for (const [command, files] of [
  ["build", { "planmesh.yaml": project.yaml }],
  ["demo", {}],
] as const) {
  const invocation = { cwd: temporaryFolder(files), environment: model.environment };
  const { status, text } = await planmesh([command, "--sandbox", "docker"], invocation);
  if (status !== 0) throw new Error(text);
}
await model.close();
removeTemporaryFolders();
