import { isUtf8 } from "node:buffer";
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { type Bus, validate } from "@planmesh/bus";
import { Hash, Manifest, NotFoundError } from "@planmesh/contracts";
import type { FastifyInstance, FastifyReply } from "fastify";
import { createTarPacker } from "modern-tar";
import { z } from "zod";
import { RETRY_FOR_MS, runOf } from "./request-routes.ts";

/** A model or a user wrote the file, so no browser may take it for a page or a script. */
function sendFile(reply: FastifyReply, bytes: Uint8Array): FastifyReply {
  return reply
    .type(isUtf8(bytes) ? "text/plain; charset=utf-8" : "application/octet-stream")
    .header("content-security-policy", "default-src 'none'; sandbox")
    .send(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
}

/** Reads each file only when the reader has taken the one before. */
function archive(folder: string, manifest: Manifest, read: (hash: string) => Promise<Uint8Array>): Readable {
  const { readable, controller } = createTarPacker();
  async function pack(): Promise<void> {
    for (const [path, hash] of Object.entries(manifest)) {
      const bytes = await read(hash);
      const writer = controller.add({ name: `${folder}/${path}`, size: bytes.length, type: "file" }).getWriter();
      await writer.write(bytes);
      await writer.close();
    }
    controller.finalize();
  }
  const tar = Readable.fromWeb(readable);
  pack().catch((error: Error) => tar.destroy(error));
  // A fault destroys the last stream too, and fastify reports it from there.
  return pipeline(tar, createGzip(), () => {});
}

export function fileRoutes(app: FastifyInstance, bus: Bus): void {
  app.get("/api/runs/:run/blobs/:hash", async (request, reply) => {
    const { hash } = validate(z.object({ hash: Hash }), request.params);
    return sendFile(reply, await bus.files.read(runOf(request), hash));
  });

  app.get<{ Params: { "*": string } }>("/api/runs/:run/files/*", async (request, reply) => {
    const [run, path] = [runOf(request), request.params["*"]];
    const { files } = await bus.request("files", { run }, { run, retryForMs: RETRY_FOR_MS });
    const hash = Object.hasOwn(files, path) ? files[path] : undefined;
    if (!hash) throw new NotFoundError(`Run ${run} has no file ${JSON.stringify(path)}. See /api/runs/${run}/files.`);
    return sendFile(reply, await bus.files.read(run, hash));
  });

  app.get("/api/runs/:run/archive", async (request, reply) => {
    const run = runOf(request);
    const { result, status } = await bus.request("status", { run }, { run, retryForMs: RETRY_FOR_MS });
    if (!result) throw new NotFoundError(`Run ${run} is ${status} and has no result to download.`);
    const manifest = await bus.files.readJson(run, result.files, Manifest);
    const folder = result.name.replaceAll(/^\.+|[^\w.-]/g, "") || run;
    return reply
      .type("application/gzip")
      .header(
        "content-disposition",
        `attachment; filename="${folder}${status === "failed" ? "-unfinished" : ""}.tar.gz"`,
      )
      .send(archive(folder, manifest, (hash) => bus.files.read(run, hash)));
  });
}
