import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { git, read } from "../support/cli.ts";
import { builtProject, signal, workbench } from "../support/workbench.ts";

const SHAPE = { size: 2 };
const FILES = ["planmesh.yaml", "src/tally/c1.py", "src/tally/c0.py", "tests/test_c1.py"];

const path = fc.constantFrom(...FILES);
const step = fc.record({
  before: fc.array(path, { minLength: 1, maxLength: 2 }),
  saving: fc.constantFrom("leave", "stage", "commit"),
  during: fc.constantFrom("nothing", "edit", "SIGINT", "SIGKILL"),
  duringPath: path,
});

test("through hand edits, changes and interruptions, no text that a person wrote is lost", async () => {
  const built = await builtProject(SHAPE);
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 3 }), async (steps) => {
    let changes = 0;
    let [asked, released] = [signal(), signal()];
    const { folder, start } = await workbench({
      ...SHAPE,
      from: { copy: built },
      // The model rewrites whole files, and so drops every comment that it is shown.
      script(call) {
        if (call.task === "change")
          return JSON.stringify({
            summary: "Raise",
            components: { c1: { behaviour: [`own() == ${100 + changes++}`] } },
          });
        asked.give();
        return released.given;
      },
    });
    const written: { path: string; text: string; committed: boolean }[] = [];
    const type = (path: string) => {
      written.push({ path, text: `# a person's line ${written.length}.`, committed: false });
      appendFileSync(join(folder, path), `${written.at(-1).text}\n`);
    };

    for (const { before, saving, during, duringPath } of steps) {
      before.forEach(type);
      if (saving !== "leave") git(folder, "add", ...FILES);
      if (saving === "commit") git(folder, "commit", "-m", "Mine");
      for (const line of written) line.committed ||= saving === "commit";

      [asked, released] = [signal(), signal()];
      const change = start("change", `Raise it (${changes})`, "--yes");
      await Promise.race([asked.given, change.ended]);
      if (during === "edit") type(duringPath);
      if (during.startsWith("SIG")) {
        change.child.kill(during);
        await change.ended;
      }
      released.give();
      const { status, text } = await (during.startsWith("SIG") ? start("build") : change).ended;
      expect([0, 3], text).toContain(status);

      const history = git(folder, "log", "-p", "HEAD");
      for (const { path, text: line, committed } of written) {
        expect(history.includes(line), `${line} is in the history`).toBe(committed);
        if (!committed || path === "planmesh.yaml") expect(read(folder, path)).toContain(line);
      }
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 7),
    numRuns: Number(process.env.RUNS ?? 3),
    endOnFailure: true,
  });
}, 900_000);
