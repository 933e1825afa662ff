import { PermanentError } from "@planmesh/contracts";
import { COMPILER_LIMITS, type CommandResult, providing, type Toolchain } from "@planmesh/sandbox";
import type { TestRun } from "./ecosystem.ts";
import type { Checkout } from "./setup.ts";
import { decode } from "./tree.ts";

const DEFAULT_TIME_MS = 15 * 60_000;
const REPORT = ".planmesh-report";
const REPORT_BYTES = 20 * 1024 ** 2;
/** Some runners print their results, so all that they print is needed. */
export const WHOLE_OUTPUT_BYTES = 128 * 1024 ** 2;

const ENTER = `toolchain=$PLANMESH_TOOLCHAIN
export CI=1 PLANMESH_WORKSPACE="$PWD" PATH="$toolchain/bin:$PATH"
cp -RPn "$toolchain/workspace/." . 2>/dev/null
[ ! -d "$toolchain/home" ] || cp -Rsn "$toolchain/home/." "$HOME" 2>/dev/null`;

/** Prints the JUnit files that the tests wrote. */
const JUNIT_FILES = `find . "$TMPDIR" -name '*.xml' -type f -newer "$TMPDIR/started" | LC_ALL=C sort -u |
  while read -r file; do ! head -c 2000 "$file" | grep -q '<testsuite' || cat "$file"; done`;

/** A tree with its packages installed. */
export interface Installed {
  checkout: Checkout;
  toolchain: Toolchain;
  enter: string;
}

export function runScript(
  { checkout: { sandbox, files, signal, needs, timeMs = DEFAULT_TIME_MS }, toolchain, enter }: Installed,
  script: string,
  { collect, outputBytes }: { collect?: string[]; outputBytes?: number } = {},
): Promise<CommandResult> {
  const command = {
    argv: ["sh", "-c", [ENTER, enter, script].join("\n")],
    files,
    ...providing(needs, { PLANMESH_TOOLCHAIN: toolchain.path }),
    limits: { ...COMPILER_LIMITS, timeMs, outputBytes },
    collect,
    signal,
  };
  return sandbox.run(command, toolchain);
}

/** Runs tests. Their report is what they write to `$PLANMESH_REPORT`, or else their JUnit files. */
export async function runTestScript(installed: Installed, script: string): Promise<TestRun> {
  const whole = `export PLANMESH_REPORT="$TMPDIR/report"
touch "$TMPDIR/started" "$PLANMESH_REPORT"
sleep 0.02
(
${script}
) 2>&1
status=$?
[ -s "$PLANMESH_REPORT" ] || ${JUNIT_FILES} >"$PLANMESH_REPORT"
head -c ${REPORT_BYTES} "$PLANMESH_REPORT" >${REPORT}
exit $status`;
  const result = await runScript(installed, whole, { collect: [REPORT], outputBytes: WHOLE_OUTPUT_BYTES });
  const report = result.collected.get(REPORT);
  if (report?.length === REPORT_BYTES) {
    throw new PermanentError("The tests' report is over 20 MB. Name a part of the suite with --test.");
  }
  return { ...result, report: decode(report) };
}
