import { COMPILER_LIMITS } from "@planmesh/sandbox";
import { expect, test } from "vitest";
import { shell, useSandbox } from "../../packages/sandbox/test/support.ts";

const context = useSandbox("bubblewrap");
const filesOf = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));

/** Installs with the network, then runs without it. `$KEPT` is the toolchain. */
async function installThenRun(texts, install, script) {
  const command = (line, KEPT) =>
    shell(line, { files: filesOf(texts), environment: { KEPT }, limits: COMPILER_LIMITS });
  const toolchain = await context.sandbox.toolchain(install, async (step, path) => {
    const { exitCode, stderr } = await step(command(install, path));
    expect(exitCode, stderr).toBe(0);
  });
  const { exitCode, stdout, stderr } = await context.sandbox.run(command(script, toolchain.path), toolchain);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

test("Go builds with a module from the registry", async () => {
  const files = {
    "go.mod": "module example\n\ngo 1.21\n\nrequire github.com/google/go-cmp v0.6.0\n",
    "main.go": 'package main\n\nimport "github.com/google/go-cmp/cmp"\n\nfunc main() { println(cmp.Equal(1, 1)) }\n',
  };
  const install = "go mod tidy && go mod vendor && cp -r vendor go.sum $KEPT";
  expect(await installThenRun(files, install, "cp -r $KEPT/* . && gofmt -l main.go && go run . 2>&1")).toBe("true\n");
});

test("Rust builds, formats and lints with a crate from the registry", async () => {
  const files = {
    "Cargo.toml": '[package]\nname = "example"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
    "src/main.rs": 'fn main() {\n    println!("{}", itoa::Buffer::new().format(42));\n}\n',
  };
  const install = "cargo vendor $KEPT/crates >$KEPT/config.toml && ls /downloads/cargo/registry/cache/*/itoa-*";
  const script = "mkdir .cargo && cp $KEPT/config.toml .cargo && cargo fmt --check && cargo clippy && cargo run";
  expect(await installThenRun(files, install, script)).toBe("42\n");
});

test("a native add-on builds against this Node's headers", async () => {
  const files = {
    "package.json": "{}",
    "binding.gyp": '{ "targets": [{ "target_name": "answer", "sources": ["answer.c"] }] }',
    "answer.c": "#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value n; napi_create_int32(env, 42, &n); return n; }",
  };
  const install = "npm install && cp build/Release/answer.node $KEPT";
  expect(await installThenRun(files, install, `node -p "require('$KEPT/answer.node')"`)).toBe("42\n");
});
