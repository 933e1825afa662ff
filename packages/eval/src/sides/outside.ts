import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describeIssues, InputError, messageOf, Spending } from "@planmesh/contracts";
import { z } from "zod";
import { runChild } from "./child.ts";
import type { Contestant } from "./side.ts";

/** The shell's statuses for a command that it could not run. */
const NOT_STARTED = [126, 127];

const Report = z.strictObject({
  entry: z.string().optional(),
  spending: z
    .strictObject({
      ...Spending.shape,
      cachedTokens: Spending.shape.cachedTokens.default(0),
      estimated: Spending.shape.estimated.default(false),
      costUsd: Spending.shape.costUsd.default(null),
      models: Spending.shape.models.default([]),
    })
    .optional(),
});

async function readReport(path: string): Promise<z.infer<typeof Report>> {
  try {
    return Report.parse(existsSync(path) ? JSON.parse(await readFile(path, "utf8")) : {});
  } catch (error) {
    const reason = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    throw new InputError(`The baseline command wrote a PLANMESH_EVAL_REPORT that can't be used: ${reason}.`);
  }
}

/** The user's own shell command as the baseline. It runs with the user's rights, in the project's folder. */
export function outsideSide(command: string): Contestant {
  return async ({ target, requests, folder, entry, logFolder, environment, signal }) => {
    const reportPath = join(dirname(folder), "report.json");
    const historyPath = join(dirname(folder), "requests.json");
    const streams = {
      input: join(logFolder, "request.md"),
      output: join(logFolder, "output.log"),
      error: join(logFolder, "errors.log"),
    };
    await writeFile(streams.input, requests.at(-1) ?? "");
    await writeFile(historyPath, JSON.stringify(requests));
    const variables = {
      PLANMESH_EVAL_TARGET: target,
      PLANMESH_EVAL_STEP: String(requests.length),
      PLANMESH_EVAL_REQUESTS: historyPath,
      PLANMESH_EVAL_REPORT: reportPath,
    };
    const argv = ["/bin/sh", "-c", command];
    const status = await runChild({
      argv,
      cwd: folder,
      environment: { ...environment, ...variables },
      streams,
      signal,
    });
    const said = (await readFile(streams.error, "utf8")).trim().slice(-500);
    if (NOT_STARTED.includes(status ?? 0)) {
      throw new InputError(
        `The baseline command could not be run. It starts in a new folder, so use full paths. ${said}`,
      );
    }
    const report = await readReport(reportPath);
    return {
      succeeded: status === 0,
      detail: status === 0 ? undefined : `The command ended with status ${status ?? "none"}. ${said}`,
      entry: report.entry ?? entry,
      spending: report.spending ?? null,
    };
  };
}
