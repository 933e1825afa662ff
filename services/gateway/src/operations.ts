import { ROUTES, type RouteName } from "@planmesh/contracts";
import { z } from "zod";

export type PublicRoute = Exclude<RouteName, `${string}Permit` | "checkTask" | "lookUp" | "lessons">;

/** Where each request of the bus is on HTTP. A route that is added there does not compile until it has a place here. */
const PLACES = {
  submit: "POST /api/runs",
  answer: "POST /api/runs/{run}/answer",
  approve: "POST /api/runs/{run}/approve",
  change: "POST /api/runs/{run}/change",
  regen: "POST /api/runs/{run}/regen",
  accept: "POST /api/runs/{run}/accept",
  cancel: "POST /api/runs/{run}/cancel",
  resume: "POST /api/runs/{run}/resume",
  replay: "POST /api/runs/{run}/replay",
  push: "POST /api/runs/{run}/push",
  replayLetters: "POST /api/letters/replay",
  dropLetters: "POST /api/letters/drop",
  runs: "GET /api/runs",
  status: "GET /api/runs/{run}",
  events: "GET /api/runs/{run}/events",
  report: "GET /api/runs/{run}/report",
  files: "GET /api/runs/{run}/files",
  queue: "GET /api/runs/{run}/queue",
  letters: "GET /api/letters",
  queues: "GET /api/queues",
  getChunks: "POST /api/runs/{run}/chunks/read",
  putChunks: "POST /api/runs/{run}/chunks",
} satisfies Record<PublicRoute, `${"GET" | "POST"} /api/${string}`>;

export interface Operation {
  name: PublicRoute;
  method: "GET" | "POST";
  path: string;
  /** The path's run is the request's `run` field. A command names its run in the subject instead. */
  runIsField: boolean;
  /** The JSON Schema of each field that the query string or the body holds. */
  fields: Record<string, z.core.JSONSchema.JSONSchema>;
}

export function listOperations(): Operation[] {
  return (Object.entries(PLACES) as [PublicRoute, string][]).map(([name, place]) => {
    const [method, path] = place.split(" ") as [Operation["method"], string];
    const { subject, request } = ROUTES[name];
    const runIsField = path.includes("{run}") && !subject.includes("{run}");
    const fields = { ...z.toJSONSchema(request, { io: "input" }).properties } as Operation["fields"];
    if (runIsField) delete fields.run;
    return { name, method, path, runIsField, fields };
  });
}
