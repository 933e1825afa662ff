import type { TestResult } from "@planmesh/contracts";

const SUMMARY_CHARACTERS = 3_000;
const PARAGRAPH_CHARACTERS = 1_400;
const HOUR_MS = 3_600_000;

/** What differs from one run of the same files to the next, and what stands for it. */
const PASSING_DETAILS: readonly [RegExp, string][] = [
  [/\p{Cc}\[[0-9;?]*[A-Za-z]|(?![\n\t])\p{Cc}/gu, ""],
  [/(?:\/private)?(?:\/var\/folders\/[\w/+-]+?\/T|\/tmp)\/(?:[\w.-]+\/)*?pytest-of-\w+\/pytest-\d+/g, "<tmp>"],
  [/(?:\/private)?(?:\/var\/folders\/[\w/+-]+?\/T|\/tmp)\/(?:tmp\w{8}|[\w.-]*-[A-Za-z0-9]{6})(?![\w.-])/g, "<tmp>"],
  [/\b0x[0-9a-f]{9,16}\b/g, "<address>"],
  [/\bid='\d{9,}'/g, "id=<address>"],
  [/\b(localhost:|127\.0\.0\.1(?::|', )|port[= ])[3-6]\d{4}\b/g, "$1<port>"],
  [/\b(pid[=: ]+|\(node:)\d+/gi, "$1<pid>"],
  [/\b(in|after|took) \d+\.\d+ ?(?:ms|s|seconds)\b/g, "$1 <duration>"],
];
const RANDOM_ID = /\b[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\b/g;
const MOMENT =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=datetime\()\d{4}(?:, \d+){4,6}|\b\d{10}(?:\d{3}|\.\d+)?\b/g;

/** A moment within a day of now came from the clock; any other is a test's data, which a repair needs to see. */
function isNow(moment: string): boolean {
  const [first = 0, month = 1, day = 1, hour = 0] = moment.split(/\D+/).map(Number);
  const epochMs = first < 1e4 ? Date.UTC(first, month - 1, day, hour) : first < 1e10 ? first * 1_000 : first;
  return Math.abs(epochMs - Date.now()) < 24 * HOUR_MS;
}

/** The text without clock times, addresses and temporary paths, so that the same failure reads the same. */
export function steady(text: string): string {
  const ids: string[] = [];
  return PASSING_DETAILS.reduce((result, [pattern, mask]) => result.replaceAll(pattern, mask), text)
    .replaceAll(MOMENT, (moment) => (isNow(moment) ? "<now>" : moment))
    .replaceAll(RANDOM_ID, (id) => `<uuid ${ids.indexOf(id) + 1 || ids.push(id)}>`);
}

function shorten(text: string): string {
  if (text.length <= PARAGRAPH_CHARACTERS) return text;
  return `${text.slice(0, PARAGRAPH_CHARACTERS * 0.7)}\n…\n${text.slice(-PARAGRAPH_CHARACTERS * 0.25)}`.replaceAll(
    /\p{Cs}/gu,
    "",
  );
}

/** As many of the paragraphs as fit, from the first on. */
export function summarise(paragraphs: readonly string[]): string {
  const kept: string[] = [];
  let roomCharacters = SUMMARY_CHARACTERS - 40;
  for (const paragraph of paragraphs) {
    const text = shorten(steady(paragraph).trim());
    roomCharacters -= text.length + 1;
    if (roomCharacters < 0) return [...kept, `… and ${paragraphs.length - kept.length} more.`].join("\n");
    kept.push(text);
  }
  return kept.join("\n");
}

export function tidyResult(test: TestResult): TestResult {
  return test.message === undefined ? test : { ...test, message: shorten(steady(test.message)) };
}

/** A paragraph for each distinct failure. The first case of every test comes before any test's second case. */
export function describeFailures(failures: readonly TestResult[], familyOf: (name: string) => string): string[] {
  const byMessage = new Map<string, { test: TestResult; others: number; turn: number }>();
  const turns = new Map<string, number>();
  for (const test of failures) {
    const key = `${test.file}\n${steady(test.message ?? "")}`;
    const same = byMessage.get(key);
    const turn = turns.get(familyOf(test.name)) ?? 0;
    turns.set(familyOf(test.name), turn + 1);
    if (same) same.others++;
    else byMessage.set(key, { test, others: 0, turn });
  }
  return [...byMessage.values()]
    .sort((a, b) => a.turn - b.turn)
    .map(({ test, others }) => {
      const heading = `FAILED ${test.file}: ${test.name}${others > 0 ? ` (and ${others} more in the same way)` : ""}`;
      return `${heading}\n${test.message ?? ""}`.replaceAll("\n", "\n  ");
    });
}
