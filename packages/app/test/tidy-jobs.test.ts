import { Graph } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { tallyProject } from "../../../test/support/projects.ts";
import { splittableIn } from "../src/tidy-jobs.ts";

test("a built project's modules can be split, but not its page's script or a module of the user's", () => {
  const graph = Graph.parse(tallyProject({ size: 2, target: "typescript" }).graph);
  graph.components.c0.files.push("public/app.js");
  graph.components.c1.owner = "user";
  const paths = ["src/c0.ts", "public/app.js", "src/c1.ts"];
  expect(paths.filter(splittableIn(graph))).toEqual(["src/c0.ts"]);
  expect(paths.filter(splittableIn(undefined))).toEqual(paths);
});
