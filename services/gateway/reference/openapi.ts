import { FOLDER_ROUTES, Hash, MESSAGE_VERSION, ROUTES, RunEvent, RunId } from "@planmesh/contracts";
import { z } from "zod";
import { Failure } from "../src/failures.ts";
import { listOperations, type Operation } from "../src/operations.ts";
import { DEFAULT_PORT } from "../src/settings.ts";
import { Schemas } from "./schemas.ts";

const json = (schema: object): object => ({ "application/json": { schema } });
const inPath = (name: string, schema: object): object => ({ name, in: "path", required: true, schema });
const answers = (description: string, content: object, headers?: object): object => ({
  200: { description, content, headers },
  default: { $ref: "#/components/responses/Failure" },
});

function describe({ name, method, path, runIsField, fields }: Operation, schemas: Schemas): object {
  const { description, request, reply } = ROUTES[name];
  const body = runIsField ? (request as z.ZodObject).omit({ run: true }) : request;
  const query = Object.entries(fields).map(([field, schema]) => ({ name: field, in: "query", schema }));
  return {
    operationId: name,
    summary: description,
    parameters: [
      ...(path.includes("{run}") ? [inPath("run", schemas.refer("RunId", RunId))] : []),
      ...(method === "GET" ? query : []),
    ],
    ...(method === "POST" && { requestBody: { content: json(schemas.refer(`${name}Request`, body)) } }),
    responses: answers("The reply.", json(schemas.refer(`${name}Reply`, reply))),
  };
}

/** The routes that are the gateway's own, and no request of the bus. */
function ownPaths(schemas: Schemas): Record<string, Record<string, object>> {
  const run = inPath("run", schemas.refer("RunId", RunId));
  const sequence = { type: "integer", minimum: 0 };
  const file = answers("The file: plain text if it is UTF-8.", { "text/plain": {}, "application/octet-stream": {} });
  const get = (operationId: string, summary: string, rest: object): Record<string, object> => ({
    get: { operationId, summary, ...rest },
  });
  return {
    "/api/runs/{run}/stream": get("stream", "A run's history and then its live events, as server-sent events.", {
      parameters: [
        run,
        { name: "Last-Event-ID", in: "header", description: "Start after this sequence.", schema: sequence },
        { name: "after", in: "query", description: "The same, where the header is absent.", schema: sequence },
      ],
      responses: answers(
        "Each `id` is a sequence, and each `data` is one event in JSON.",
        { "text/event-stream": { schema: schemas.refer("RunEvent", RunEvent) } },
        { "Planmesh-Sequence": { description: "The newest event when the stream opened.", schema: sequence } },
      ),
    }),
    "/api/runs/{run}/blobs/{hash}": get("fileByHash", "Any file of a run, by the hash that an event gives.", {
      parameters: [run, inPath("hash", schemas.refer("Hash", Hash))],
      responses: file,
    }),
    "/api/runs/{run}/files/{path}": get("fileByPath", "A file of a run's result. The path may hold slashes.", {
      parameters: [run, inPath("path", { type: "string" })],
      responses: file,
    }),
    "/api/runs/{run}/archive": get("archive", "A run's result as one archive.", {
      parameters: [run],
      responses: answers("A .tar.gz that holds one folder.", { "application/gzip": {} }),
    }),
    "/health": get("health", "Whether the gateway is connected to NATS.", {
      security: [],
      responses: answers("It is.", json(schemas.refer("Health", z.object({ status: z.literal("ok") })))),
    }),
  };
}

function folderPaths(schemas: Schemas): Record<string, object> {
  const entries = Object.entries(FOLDER_ROUTES).map(([name, { place, description, request, reply }]) => {
    const [method = "", path] = place.split(" ");
    const operationId = `${name}Folder`;
    const operation = {
      operationId,
      summary: description,
      ...(method === "POST" && { requestBody: { content: json(schemas.refer(`${operationId}Request`, request)) } }),
      responses: answers("The reply.", json(schemas.refer(`${operationId}Reply`, reply))),
    };
    return [path, { [method.toLowerCase()]: operation }];
  });
  return Object.fromEntries(entries);
}

export function openApiDocument(): object {
  const schemas = new Schemas();
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of listOperations()) {
    paths[operation.path] = {
      ...paths[operation.path],
      [operation.method.toLowerCase()]: describe(operation, schemas),
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Planmesh over HTTP", version: String(MESSAGE_VERSION) },
    servers: [{ url: `http://127.0.0.1:${DEFAULT_PORT}` }],
    security: [{ token: [] }],
    paths: { ...paths, ...ownPaths(schemas), ...folderPaths(schemas) },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Failure: { description: "The cause and the fix.", content: json(schemas.refer("Failure", Failure)) },
      },
      schemas: schemas.render("draft-2020-12"),
    },
  };
}
