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

test("Rust builds, formats and lints with a crate from the registry", async () => {
  const files = {
    "Cargo.toml": '[package]\nname = "my-tool"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
    "tests/start.rs": 'const _: &str = env!("CARGO_BIN_EXE_my-tool");\n',
    "src/main.rs": 'fn main() {\n    println!("{}", itoa::Buffer::new().format(42));\n}\n',
  };
  const install = "cargo vendor $KEPT/crates >$KEPT/config.toml && ls /downloads/cargo/registry/cache/*/itoa-*";
  const script =
    "mkdir .cargo && cp $KEPT/config.toml .cargo && cargo fmt --check && cargo clippy --tests && cargo run";
  expect(await installThenRun(files, install, script)).toBe("42\n");
});
