import { type Bus, validate } from "@planmesh/bus";
import { newRunName } from "@planmesh/client";
import { InputError, type RequestOf, RunId } from "@planmesh/contracts";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { listOperations, type Operation, type PublicRoute } from "./operations.ts";

/** How long a request waits for an orchestrator before it is answered with 503. */
export const RETRY_FOR_MS = 5_000;

export function runOf(request: FastifyRequest): string {
  return validate(RunId, (request.params as { run?: string }).run);
}

function fromQuery(query: unknown, { fields }: Operation): Record<string, unknown> {
  const entries = Object.entries(query as Record<string, unknown>).map(([name, text]) => {
    if (!Object.hasOwn(fields, name)) {
      const known = Object.keys(fields).join(", ") || "none";
      throw new InputError(`There is no parameter ${JSON.stringify(name)}. This route takes: ${known}.`);
    }
    const numeric = fields[name]?.type === "integer" && /^-?\d+(\.\d+)?$/.test(String(text));
    return [name, numeric ? Number(text) : text];
  });
  return Object.fromEntries(entries);
}

export function fromBody({ body = {}, query }: FastifyRequest): object {
  const [stray] = Object.keys(query as object);
  if (stray) throw new InputError(`Put ${JSON.stringify(stray)} in the JSON body; this route takes no query string.`);
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw new InputError("The body must be a JSON object.");
  }
  return body;
}

/** One route for each public command and query. The bus validates what passes, both ways. */
export function requestRoutes(app: FastifyInstance, bus: Bus): void {
  for (const operation of listOperations()) {
    const { name, method, path, runIsField } = operation;
    app.route({
      method,
      url: path.replace("{run}", ":run"),
      handler: async (request) => {
        const run = path.includes("{run}") ? runOf(request) : undefined;
        const given = method === "GET" ? fromQuery(request.query, operation) : fromBody(request);
        // A name makes it harmless when the bus has to send the submission twice.
        const named = name === "submit" && !("files" in given) ? { run: newRunName() } : {};
        const data = { ...named, ...given, ...(runIsField && { run }) } as RequestOf<PublicRoute>;
        return bus.request(name, data, { run, retryForMs: RETRY_FOR_MS });
      },
    });
  }
}
