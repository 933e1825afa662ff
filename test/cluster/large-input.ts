import { hashOf } from "@planmesh/contracts/hash";
import { tallyProject } from "../support/projects.ts";
import type { Handler } from "../support/scripted-model.ts";

/** A project whose tests pass only if every byte of its input file has reached the sandbox. */
export function projectWithInput(content: Uint8Array): { files: Record<string, string | Uint8Array>; reply: Handler } {
  const project = tallyProject({ size: 1 });
  const digest = 'hashlib.sha256(pathlib.Path("data/large.bin").read_bytes()).hexdigest()';
  const test = `\n\ndef test_input():\n    import hashlib, pathlib\n    assert {${digest}: 1}["${hashOf(content)}"] == c0.own()\n`;
  return {
    files: { "planmesh.yaml": `${project.yaml}inputs: [data/large.bin]\n`, "data/large.bin": content },
    reply: (call) =>
      call.task === "tests" ? project.tests(call).replace("</file>", `${test}</file>`) : project.reply(call),
  };
}
