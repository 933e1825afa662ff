import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { FastifyInstance } from "fastify";
import { Refusal } from "./failures.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** A route for each file of the built dashboard. They are read once, so no request's path reaches the disk. */
export async function pageRoutes(app: FastifyInstance, folder: string): Promise<void> {
  const options = { config: { open: true } };
  const names = await readdir(folder).catch((): string[] => []);
  for (const name of names) {
    const type = TYPES[extname(name)];
    if (!type) continue;
    const content = await readFile(join(folder, name));
    const etag = `"${createHash("sha256").update(content).digest("base64url")}"`;
    app.get(name === "index.html" ? "/" : `/${name}`, options, async (request, reply) => {
      reply.headers({ etag, "cache-control": "no-cache" });
      return request.headers["if-none-match"] === etag ? reply.code(304).send() : reply.type(type).send(content);
    });
  }
  if (names.includes("index.html")) return;
  app.get("/", options, async () => {
    throw new Refusal("unavailable", 'The dashboard is not built. Run "npm run build", then start the gateway again.');
  });
}
