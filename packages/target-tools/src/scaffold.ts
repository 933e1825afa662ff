import type { Project } from "@planmesh/contracts";
import type { Files } from "@planmesh/sandbox";
import { printedCommands, type TargetProfile } from "@planmesh/targets";
import { bytesOf } from "./files.ts";

function readme(project: Project, profile: TargetProfile): string {
  const { install, run, test } = printedCommands(project);
  const section = (title: string, lines: string[]): string => `## ${title}\n\n\`\`\`sh\n${lines.join("\n")}\n\`\`\``;
  const parts = [
    `# ${project.name}`,
    project.summary.trim(),
    section("Install", install),
    run === undefined ? "" : section("Run", [run]),
    section("Test", [test]),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** The README and `.gitignore`, where the project has none. `ignored` holds the language's own patterns. */
export function scaffoldCommonFiles(
  project: Project,
  files: Files,
  profile: TargetProfile,
  ignored: readonly string[],
): Map<string, Uint8Array> {
  const added = new Map<string, Uint8Array>();
  if (![...files.keys()].some((path) => /^readme(\.\w+)?$/i.test(path))) {
    added.set("README.md", bytesOf(readme(project, profile)));
  }
  if (!files.has(".gitignore")) added.set(".gitignore", bytesOf(`${[...ignored, ".planmesh/", ".env"].join("\n")}\n`));
  return added;
}
