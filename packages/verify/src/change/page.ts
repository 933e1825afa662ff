import { HaltError, type TestResult } from "@planmesh/contracts";
import type { Checkout, Setup } from "@planmesh/ecosystems";
import { browserFix, type Files } from "@planmesh/sandbox";
import { drivesBrowser, PAGE_LIMITS, type Visit, visitPage } from "../page.ts";

/** An error stays the same when lines are added above it. */
const withoutPlaces = (error: string): string => error.replaceAll(/:\d+/g, "");

/** Opens the page of the changed tree. If the untouched one had each of its errors too, they only warn. */
export async function visitChangedPage(
  setup: Setup,
  before: Checkout,
  after: Checkout,
  entry: string | undefined,
): Promise<Visit & { warnings: string[] }> {
  const { timeMs, outputBytes } = PAGE_LIMITS;
  const visit = (checkout: Checkout): Promise<Visit> =>
    visitPage(checkout.sandbox, { entry, page: checkout.needs?.page }, (command) =>
      setup.runCommand({ ...checkout, timeMs }, command, outputBytes),
    );
  const now = await visit(after);
  if (now.errors.length === 0) return { ...now, warnings: [] };
  const known = (await visit(before)).errors.map(withoutPlaces);
  if (!now.errors.every((error) => known.includes(withoutPlaces(error)))) return { ...now, warnings: [] };
  const old = now.errors.map((error) => `The page, before the change too: ${error}`);
  return { ...now, reasons: [], ...(now.screenshot ? { warnings: old } : { warnings: [], unchecked: old }) };
}

/** New tests that fail for want of a browser can't be repaired, and a change has no evidence without them. */
export async function haltWithoutBrowser(
  { sandbox, needs }: Checkout,
  files: Files,
  failures: readonly TestResult[] = [],
): Promise<void> {
  const driving = needs?.page && failures.find(({ file }) => drivesBrowser(files, file));
  const fix = driving && (await browserFix(sandbox));
  if (fix) throw new HaltError(`The change's tests in ${driving.file} drive a browser. ${fix}`);
}
