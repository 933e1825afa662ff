import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Environment } from "@planmesh/settings";

/** What pip and npm need to reach this machine's registries, and nothing else of the user's configuration. */
export interface RegistrySettings {
  variables: Record<string, string>;
  npmrc: string;
  /** PEM text, by the variable that must name a file that holds it. */
  certificates: Map<string, string>;
  /** Folders of wheels that pip is set to look in. */
  wheelFolders: string[];
}

const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;
const PIP_VARIABLE =
  /^PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|PROXY|(DEFAULT_)?TIMEOUT|RETRIES|CERT)$/;
const NPM_KEY = /^((@[^:]+:)?registry|(https-)?proxy|noproxy|strict-ssl|cafile|ca|_auth|fetch-[a-z-]+)$/;
const CERTIFICATE_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

export function readRegistrySettings(environment: Environment): RegistrySettings {
  const home = environment.HOME ?? homedir();
  const { PIP_CERT, ...variables } = {
    ...pipFileSettings(environment, home),
    ...pick(environment, PIP_VARIABLE),
    ...pick(environment, PROXY_VARIABLE),
  };
  const { cafile, ...npm } = npmSettings(environment, home);
  const files = [
    ...CERTIFICATE_VARIABLES.map((name) => [name, environment[name]] as const),
    ...Object.entries({ PIP_CERT, npm_config_cafile: cafile }),
  ];
  const certificates = files.map(([name, file]) => [name, readIfPresent(file)] as const).filter(([, text]) => text);
  return {
    variables,
    npmrc: Object.entries(npm)
      .map(([key, value]) => `${key}=${value}\n`)
      .join(""),
    certificates: new Map(certificates),
    wheelFolders: (variables.PIP_FIND_LINKS ?? "")
      .split(/\s+/)
      .map((link) => link.replace(/^file:\/\//, ""))
      .filter((path) => isAbsolute(path) && existsSync(path) && !join(home, "/").startsWith(join(path, "/"))),
  };
}

function pipFileSettings(environment: Environment, home: string): Record<string, string> {
  const files = [
    "/etc/xdg/pip/pip.conf",
    "/etc/pip.conf",
    join(home, ".pip/pip.conf"),
    join(home, "Library/Application Support/pip/pip.conf"),
    join(environment.XDG_CONFIG_HOME || join(home, ".config"), "pip/pip.conf"),
    environment.PIP_CONFIG_FILE,
  ];
  const settings: Record<string, string> = {};
  for (const file of files) {
    let applies = false;
    const lines = readIfPresent(file)
      .replace(/^\s*[#;].*$/gm, "")
      .replace(/\s*\n[ \t]+(?![\w-]+\s*=)/g, " ");
    for (const line of lines.split("\n").map((text) => text.trim())) {
      if (line.startsWith("[")) applies = line === "[global]" || line === "[install]";
      const [, key, value = ""] = /^([\w-]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
      if (applies && key) settings[`PIP_${key.toUpperCase().replaceAll("-", "_")}`] = value;
    }
  }
  return pick(settings, PIP_VARIABLE);
}

function npmSettings(environment: Environment, home: string): Record<string, string> {
  const fromVariables = Object.fromEntries(
    Object.entries(pick(environment, /^npm_config_/i)).map(([name, value]) => {
      const key = name.slice("npm_config_".length);
      return [key.startsWith("//") ? key : key.toLowerCase().replace(/(?!^)_/g, "-"), value];
    }),
  );
  const files = [
    fromVariables.globalconfig ?? resolve(process.execPath, "../../etc/npmrc"),
    fromVariables.userconfig ?? join(home, ".npmrc"),
  ];
  const expand = (_: string, name: string): string => (name.endsWith("API_KEY") ? "" : (environment[name] ?? ""));
  const fromFiles = files
    .flatMap((file) => [...readIfPresent(file).matchAll(/^[ \t]*([^#;\s=]+)[ \t]*=[ \t]*(.*?)\s*$/gm)])
    .map(([, key = "", value = ""]) => [key, value.replace(/^"([^\\]*)"$/, "$1").replace(/\$\{(\w+)\}/g, expand)]);
  const all: Record<string, string> = { ...Object.fromEntries(fromFiles), ...fromVariables };

  // A token for a registry that no setting names is one for publishing, which installs don't need.
  const registries = Object.values(pick(all, /(^|:)registry$/)).map((url) => `${url.replace(/^https?:/, "")}/`);
  const isNeededCredential = (key: string): boolean =>
    key.startsWith("//") && registries.some((registry) => registry.startsWith(key.slice(0, key.lastIndexOf(":"))));
  return Object.fromEntries(Object.entries(all).filter(([key]) => NPM_KEY.test(key) || isNeededCredential(key)));
}

function pick(record: Environment, names: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(record).flatMap(([name, value]) => (value && names.test(name) ? [[name, value]] : [])),
  );
}

function readIfPresent(file: string | undefined): string {
  try {
    return file ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
