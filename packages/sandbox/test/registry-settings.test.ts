import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../servers/test/support.ts";
import { readRegistrySettings } from "../src/registry-settings.ts";

test("npm gets its registries and their tokens, and no other setting or token", () => {
  const HOME = temporaryFolder();
  const lines = [
    "@team:registry=https://npm.example/team/",
    `//npm.example/:_authToken=\${READ_TOKEN}`,
    `//npm.example/team/:_password=\${OPENAI_API_KEY}`,
    "//publish.example/:_authToken=publisher",
    "prefix=/opt/global",
  ];
  writeFileSync(join(HOME, ".npmrc"), lines.join("\r\n"));
  const { npmrc } = readRegistrySettings({
    HOME,
    READ_TOKEN: "reader",
    OPENAI_API_KEY: "key",
    npm_config_globalconfig: join(HOME, "absent"),
    npm_config_strict_ssl: "false",
    npm_config_local_prefix: "/project",
  });
  expect(npmrc.trim().split("\n")).toEqual([
    "@team:registry=https://npm.example/team/",
    "//npm.example/:_authToken=reader",
    "//npm.example/team/:_password=",
    "strict-ssl=false",
  ]);
});

test("pip gets its indexes, proxies and certificates, with variables ahead of files, and never the home", () => {
  const HOME = temporaryFolder();
  mkdirSync(join(HOME, ".config/pip"), { recursive: true });
  writeFileSync(join(HOME, "company.pem"), "certificate");
  const lines = [
    "[global]",
    "index-url = https://file.example/simple",
    "extra-index-url =",
    "  https://one.example",
    "  https://two.example",
    `cert = ${HOME}/company.pem`,
    "require-virtualenv = true",
    "[search]",
    "timeout = 1",
  ];
  writeFileSync(join(HOME, ".config/pip/pip.conf"), lines.join("\n"));
  const { variables, certificates, wheelFolders } = readRegistrySettings({
    HOME,
    PIP_INDEX_URL: "https://variable.example/simple",
    PIP_FIND_LINKS: "/",
    https_proxy: "http://proxy.example",
  });
  expect(variables).toMatchObject({
    PIP_INDEX_URL: "https://variable.example/simple",
    PIP_EXTRA_INDEX_URL: "https://one.example https://two.example",
    https_proxy: "http://proxy.example",
  });
  expect(variables).not.toHaveProperty("PIP_REQUIRE_VIRTUALENV");
  expect(variables.PIP_TIMEOUT).not.toBe("1");
  expect(certificates.get("PIP_CERT")).toBe("certificate");
  expect(wheelFolders).toEqual([]);
});

test("Go, Cargo, uv, Poetry and Yarn get their registries, and no token for publishing", () => {
  const HOME = temporaryFolder();
  for (const folder of [".cargo", ".config/go"]) mkdirSync(join(HOME, folder), { recursive: true });
  writeFileSync(join(HOME, ".config/go/env"), "GOPROXY=https://file.example\nGOSUMDB=off\nGOBIN=/opt/bin\n");
  writeFileSync(join(HOME, ".yarnrc"), 'registry "https://yarn.example"\n');
  const cargo = [
    'source.crates-io.replace-with = "team"',
    'registries.team = { index = "sparse+https://crates.example/", token = "publisher" }',
    'registry.token = "publisher"',
    'build.rustc-wrapper = "sccache"',
  ];
  writeFileSync(join(HOME, ".cargo/config.toml"), cargo.join("\n"));
  const settings = readRegistrySettings({
    HOME,
    GOPROXY: "https://go.example",
    PIP_INDEX_URL: "https://pip.example/simple",
    POETRY_HTTP_BASIC_TEAM_PASSWORD: "reader",
    POETRY_HTTP_BASIC_PYPI_PASSWORD: "publisher",
    CARGO_REGISTRY_TOKEN: "publisher",
    UV_PUBLISH_TOKEN: "publisher",
  });
  expect(settings).toMatchObject({
    variables: { GOPROXY: "https://go.example", GOSUMDB: "off", POETRY_HTTP_BASIC_TEAM_PASSWORD: "reader" },
    yarnRegistry: "https://yarn.example",
    uvConfig: 'index-url = "https://pip.example/simple"\n',
    cargoConfig: expect.stringMatching(/replace-with = "team".*crates\.example/s),
  });
  expect(JSON.stringify(settings)).not.toMatch(/publisher|sccache|GOBIN/);
});
