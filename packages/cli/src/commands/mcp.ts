import { once } from "node:events";
import { resolve } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { limitsOf } from "@planmesh/app/run";
import { z } from "zod";
import { version } from "../../../../package.json";
import { type Context, contextFor } from "../context.ts";
import type { Flags } from "../flags.ts";
import { Jobs, Transcript } from "../mcp/jobs.ts";
import { TOOLS } from "../mcp/tools.ts";

const project = z
  .string()
  .min(1)
  .optional()
  .describe("The project's folder. By default, the one that the server was started for.");

/** A tool's arguments as a command's options. It may lower the server's budgets, and never raise them. */
function flagsOf(server: Context, { project: folder, ...given }: Flags & { project?: string }): Flags {
  const limits = limitsOf(server);
  const least = (name: "maxTokens" | "maxCost"): number | undefined =>
    given[name] === undefined ? limits[name] : Math.min(given[name], limits[name] ?? Infinity);
  const C = folder === undefined ? server.options.C : resolve(server.options.C ?? ".", folder);
  return { ...server.options, ...given, C, maxTokens: least("maxTokens"), maxCost: least("maxCost") };
}

/** Serves until the client leaves. Work that is unfinished then is interrupted, and can be resumed. */
export async function mcp(context: Context): Promise<void> {
  const server = new McpServer({ name: "planmesh", version }, { capabilities: { logging: {} } });
  const left = new AbortController();
  const stopping = AbortSignal.any([context.signal, left.signal]);
  // A client that has gone needs no more news.
  const jobs = new Jobs((run, line) => {
    server.sendLoggingMessage({ level: "info", logger: run, data: line }).catch(() => {});
  });

  for (const [name, { description, input, onlyLooks = false, use }] of Object.entries(TOOLS)) {
    const config = {
      description,
      inputSchema: z.strictObject({ ...input, project }),
      annotations: { readOnlyHint: onlyLooks },
    };
    server.registerTool(name, config, async (given, { signal, _meta: meta, sendNotification }) => {
      let steps = 0;
      const progress = (message: string): void => {
        if (meta?.progressToken === undefined) return;
        const params = { progressToken: meta.progressToken, progress: ++steps, message };
        sendNotification({ method: "notifications/progress", params }).catch(() => {});
      };
      const output = new Transcript();
      const own = await contextFor(name, flagsOf(context, given), stopping, output);
      const text = JSON.stringify(
        await use(given, { context: { ...own, output, ask: undefined }, jobs, signal, progress }),
      );
      return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
    });
  }

  process.stdin.on("end", () => left.abort());
  await server.connect(new StdioServerTransport());
  if (!stopping.aborted) await once(stopping, "abort");
  await jobs.allEnded();
  await server.close();
}
