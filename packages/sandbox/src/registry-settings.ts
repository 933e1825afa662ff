import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Environment } from "@planmesh/settings";
import { parse, stringify, type TomlTable } from "smol-toml";

/** What package managers need to reach this machine's registries, and nothing else of the user's configuration. */
export interface RegistrySettings {
  variables: Record<string, string>;
  npmrc: string;
  yarnRegistry: string;
  uvConfig: string;
  cargoConfig: string;
  /** PEM text, by the variable that must name a file that holds it. */
  certificates: Map<string, string>;
  /** Folders of wheels that pip is set to look in. */
  wheelFolders: string[];
}

const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;
const PIP_VARIABLE =
  /^PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST|PROXY|(DEFAULT_)?TIMEOUT|RETRIES|CERT)$/;
const NPM_KEY = /^((@[^:]+:)?registry|(https-)?proxy|noproxy|strict-ssl|cafile|ca|_auth|fetch-[a-z-]+)$/;
const GO_VARIABLE = /^GO((NO)?(PROXY|SUMDB)|PRIVATE|INSECURE)$/;
const UV_KEY = /^(index|(extra-)?index-url|index-strategy|no-index|native-tls|allow-insecure-host)$/;
/** None of these is a token for publishing. */
const OTHER_VARIABLES = [
  /^UV_((DEFAULT_)?INDEX|(EXTRA_)?INDEX_URL|INDEX_STRATEGY|INDEX_\w+_(USERNAME|PASSWORD))$/,
  /^UV_(INSECURE_HOST|NATIVE_TLS|HTTP_TIMEOUT)$/,
  /^POETRY_(REPOSITORIES_\w+_URL|HTTP_BASIC_(?!(TEST_?)?PYPI_)\w+|REQUESTS_TIMEOUT)$/,
  /^CARGO_(REGISTRIES_\w+_(INDEX|PROTOCOL)|HTTP_(PROXY|TIMEOUT|MULTIPLEXING)|NET_RETRY)$/,
  /^npm_config_build_from_source$/,
  /^COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)$/,
];
const CERTIFICATE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
];

export function readRegistrySettings(environment: Environment): RegistrySettings {
  const home = environment.HOME ?? homedir();
  const configuration = environment.XDG_CONFIG_HOME || join(home, ".config");
  const { PIP_CERT, ...variables }: Record<string, string> = {
    ...goSettings(
      environment,
      process.platform === "darwin" ? join(home, "Library/Application Support") : configuration,
    ),
    ...Object.assign({}, ...OTHER_VARIABLES.map((names) => pick(environment, names))),
    ...pipFileSettings(environment, home),
    ...pick(environment, PIP_VARIABLE),
    ...pick(environment, PROXY_VARIABLE),
  };
  const { cafile, ...npm } = npmSettings(environment, home);
  const cargo = cargoSettings(environment, home);
  const uv = tableOf(readToml(environment.UV_CONFIG_FILE || join(configuration, "uv/uv.toml")), UV_KEY);
  const uvHasIndex = [...Object.keys(uv), ...Object.keys(variables)].some((key) => /^(UV_.*INDEX|.*index)/.test(key));
  if (!uvHasIndex && variables.PIP_INDEX_URL) uv["index-url"] = variables.PIP_INDEX_URL;
  const files = [
    ...CERTIFICATE_VARIABLES.map((name) => [name, environment[name]] as const),
    ...Object.entries({ PIP_CERT, npm_config_cafile: cafile, CARGO_HTTP_CAINFO: cargo.certificateFile }),
  ];
  const certificates = files.map(([name, file]) => [name, readIfPresent(file)] as const).filter(([, text]) => text);
  return {
    variables,
    npmrc: Object.entries(npm)
      .map(([key, value]) => `${key}=${value}\n`)
      .join(""),
    yarnRegistry: yarnRegistry(environment, home) ?? npm.registry ?? "https://registry.npmjs.org",
    uvConfig: stringify(uv),
    cargoConfig: stringify(cargo.settings),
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

function goSettings(environment: Environment, configuration: string): Record<string, string> {
  const lines = readIfPresent(environment.GOENV || join(configuration, "go/env")).matchAll(/^(\w+)=(.*)$/gm);
  const fromFile = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  return { ...pick(fromFile, GO_VARIABLE), ...pick(environment, GO_VARIABLE) };
}

function yarnRegistry(environment: Environment, home: string): string | undefined {
  const files = readIfPresent(join(home, ".yarnrc.yml")).concat("\n", readIfPresent(join(home, ".yarnrc")));
  const fromFiles = /^(?:npmRegistryServer:|registry) +["']?([^\s"']+)/m.exec(files)?.[1];
  return environment.YARN_NPM_REGISTRY_SERVER || environment.YARN_REGISTRY || fromFiles;
}

function cargoSettings(environment: Environment, home: string): { settings: TomlTable; certificateFile?: string } {
  const file = readToml(join(environment.CARGO_HOME || join(home, ".cargo"), "config.toml"));
  const each = (tables: unknown, keys: RegExp): TomlTable =>
    Object.fromEntries(Object.entries(tableOf(tables, /./)).map(([name, table]) => [name, tableOf(table, keys)]));
  const settings = {
    source: each(file.source, /^(replace-with|registry)$/),
    registries: each(file.registries, /^(index|protocol)$/),
    http: tableOf(file.http, /^(proxy|timeout|multiplexing)$/),
    net: tableOf(file.net, /^retry$/),
  };
  const named = environment.CARGO_HTTP_CAINFO ?? tableOf(file.http, /./).cainfo ?? environment.SSL_CERT_FILE;
  return { settings, certificateFile: String(named ?? "") };
}

function tableOf(table: unknown, keys: RegExp): TomlTable {
  return Object.fromEntries(Object.entries(table ?? {}).filter(([key]) => keys.test(key)));
}

/** A file that its own program could not read must not stop the installs of other languages. */
function readToml(file: string): TomlTable {
  try {
    return parse(readIfPresent(file));
  } catch {
    return {};
  }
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
