import { randomBytes } from "node:crypto";
import { isIPv6 } from "node:net";
import { InputError } from "@planmesh/contracts";
import { type Environment, numberSetting, textSetting } from "@planmesh/settings";

export const DEFAULT_PORT = 4780;

export interface GatewaySettings {
  host: string;
  /** Absent when the user chose none, so that any free port will do. */
  port: number | undefined;
  token: string;
  /** The name under which a browser on this machine reaches `host`. */
  localName: string;
  /** Further names, each with or without a port. */
  allowedHosts: string[];
}

/** Reads `name` or `name:port`, as in a Host header. */
export function parseHost(text: string): URL | undefined {
  return /^[\w.:[\]-]+$/.test(text) && URL.canParse(`http://${text}`) ? new URL(`http://${text}`) : undefined;
}

function allowedHosts(environment: Environment): string[] {
  const entries = textSetting(environment, "PLANMESH_GATEWAY_ALLOWED_HOSTS")?.split(/[\s,]+/) ?? [];
  return entries.filter(Boolean).map((entry) => {
    const parsed = parseHost(entry);
    if (parsed) return parsed.host;
    throw new InputError(
      `PLANMESH_GATEWAY_ALLOWED_HOSTS holds ${JSON.stringify(entry)}. List host names with commas and no scheme or wildcard, such as planmesh.example.com,10.0.0.5.`,
    );
  });
}

export function readSettings(environment: Environment): GatewaySettings {
  const host = textSetting(environment, "PLANMESH_GATEWAY_HOST") ?? "127.0.0.1";
  const token = textSetting(environment, "PLANMESH_GATEWAY_TOKEN") ?? randomBytes(24).toString("base64url");
  if (!/^[!-~]{1,512}$/.test(token)) {
    throw new InputError("PLANMESH_GATEWAY_TOKEN must be at most 512 ASCII characters with no space in it.");
  }
  const name = isIPv6(host) ? `[${host}]` : host.toLowerCase();
  return {
    host,
    port: numberSetting(environment, "PLANMESH_GATEWAY_PORT", { min: 0, max: 65_535, integer: true }),
    token,
    localName: ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : name,
    allowedHosts: allowedHosts(environment),
  };
}
