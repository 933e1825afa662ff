import { type CodeMap, type MappedFile, nameOf } from "./code-map.ts";
import { holdsTests, testsOf } from "./graph.ts";
import { type Passage, passageScore, passagesOf, type Source } from "./passages.ts";
import { fileScore, type Query, queryOf, ranked } from "./query.ts";
import { termsOf } from "./terms.ts";

const FILES_READ = 8;

/** The tests, all of one file, that are most like those that a change of this code needs. Nearest first. */
export async function nearestTests(
  map: CodeMap,
  request: Query,
  code: readonly Passage[],
  load: (files: readonly MappedFile[]) => Promise<Source[]>,
): Promise<Passage[]> {
  const path = code[0]?.source.path;
  if (path === undefined) return [];
  const names = code.slice(0, 1).flatMap(({ within }) => within.map(({ name }) => name));
  const query = queryOf(map, `${request.text}\n${names.at(-1)}() ${names.join(" ")}`, "tests");
  const distances = new Map(testsOf(map, path).map((test) => [test.path, test.distance]));
  const module = termsOf(nameOf(path).replace(/\.\w+$/, "")).at(-1) ?? "";
  const closeness = (test: string) =>
    (1 + 0.2 / Math.max(1, distances.get(test) ?? Infinity)) *
    (distances.has(test) ? 1 : 0.7) *
    (termsOf(nameOf(test)).includes(module) ? 1.25 : 1);
  const files = ranked(map.files.filter(holdsTests), (file) => (1 + fileScore(query, file)) * closeness(file.path));
  const likeliest = files.slice(0, FILES_READ);
  const scores = new Map(likeliest.map(({ item, score }) => [item.path, score]));
  const tests = (await load(likeliest.map(({ item }) => item)))
    .flatMap(passagesOf)
    .filter(({ within }) => within.at(-1)?.kind === "test");
  const best = ranked(
    tests,
    (test) => passageScore(query, test) * closeness(test.source.path) + (scores.get(test.source.path) ?? 0),
  ).map(({ item }) => item);
  return best.filter(({ source }) => source === best[0]?.source);
}
