import { planmesh, temporaryFolder } from "../support/cli.ts";

const STEPS = [
  [
    "build",
    "A command that reads whole numbers from standard input, one a line, and prints their sum.",
    "--target",
    "python",
  ],
  ["change", "Skip blank lines, and lines that start with #."],
];
/** For each step, unless the environment has a budget of its own. */
const MAX_TOKENS = "300000";

/** Runs doctor, a small build and a change in a new folder, and prints what each used. True if all passed. */
export async function tryEndpoint(settings: Record<string, string | undefined>): Promise<boolean> {
  const environment = { ...settings, PLANMESH_MAX_TOKENS: settings.PLANMESH_MAX_TOKENS || MAX_TOKENS };
  const invocation = { cwd: temporaryFolder(), environment: { ...environment, PLANMESH_NATS_URL: "local" } };
  const doctor = await planmesh(["doctor"], invocation);
  console.log(doctor.text);
  if (doctor.status !== 0) return false;

  const rows: Record<string, object> = {};
  let passed = true;
  for (const [command, ...words] of STEPS) {
    const startMs = Date.now();
    const { status, text } = await planmesh([command, ...words, "--yes"], invocation);
    const seconds = Math.round((Date.now() - startMs) / 1_000);
    passed = status === 0;
    if (!passed) console.log(text);
    const shown = await planmesh(["status", "--json"], invocation);
    if (shown.status !== 0) break;
    const { calls, inputTokens, cachedTokens, cacheWriteTokens, outputTokens, costUsd, estimated } = JSON.parse(
      shown.stdout,
    ).spending;
    rows[command] = {
      status,
      seconds,
      calls,
      input: inputTokens,
      "from cache": cachedTokens,
      "% cached": Math.round((100 * cachedTokens) / (inputTokens || 1)),
      "to cache": cacheWriteTokens ?? 0,
      output: outputTokens,
      estimated,
      USD: costUsd === null ? "unknown" : Number(costUsd.toFixed(4)),
    };
    if (!passed) break;
  }
  console.table(rows);
  if (!passed) console.log(`The project and its logs are in ${invocation.cwd}`);
  return passed;
}
