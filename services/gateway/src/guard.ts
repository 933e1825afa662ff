import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { FastifyInstance } from "fastify";
import { Refusal } from "./failures.ts";
import { type GatewaySettings, parseHost } from "./settings.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Served without the token. Every route that does not say so needs it. */
    open?: boolean;
  }
}

export const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** A page on another site can point its own name at this machine, and the Host header then gives it away. */
function checkHost({ host = "" }: IncomingHttpHeaders, { localName, allowedHosts }: GatewaySettings): void {
  const names = ["localhost", "127.0.0.1", "[::1]", localName, ...allowedHosts];
  const asked = parseHost(host);
  if (asked && (names.includes(asked.hostname) || names.includes(asked.host))) return;
  throw new Refusal(
    "forbidden",
    `The host ${JSON.stringify(host)} is not allowed. If it is yours, add it to PLANMESH_GATEWAY_ALLOWED_HOSTS.`,
  );
}

/** A proxy may rewrite Host, so an origin that is listed, port and all, passes too. */
function checkOrigin({ host = "", origin }: IncomingHttpHeaders, { allowedHosts }: GatewaySettings): void {
  if (origin === undefined) return;
  const from = /^https?:\/\//.test(origin) && URL.canParse(origin) ? new URL(origin).host : "";
  if (from === parseHost(host)?.host || allowedHosts.includes(from)) return;
  throw new Refusal("forbidden", `Requests from pages at ${JSON.stringify(origin)} are not allowed.`);
}

function checkToken({ authorization = "" }: IncomingHttpHeaders, { token }: GatewaySettings): void {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const given = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (given && timingSafeEqual(digest(given), digest(token))) return;
  throw new Refusal(
    "unauthorized",
    `The token is ${given ? "wrong" : "missing"}. Send "Authorization: Bearer TOKEN", with the token from the link that "planmesh up" prints.`,
  );
}

/** Checks each request before its body is read. */
export function guard(app: FastifyInstance, settings: GatewaySettings): void {
  app.addHook("onRequest", async ({ headers, routeOptions }, reply) => {
    reply.headers(SECURITY_HEADERS);
    checkHost(headers, settings);
    checkOrigin(headers, settings);
    if (!routeOptions.config.open) checkToken(headers, settings);
  });
}
