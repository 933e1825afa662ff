import { afterAll, test } from "vitest";
import { go, rust } from "../../packages/code-map/test/generated-modules.ts";
import { expectSameResults, run, splitGenerated } from "../../packages/code-map/test/splitting.ts";
import { removeTemporaryFolders } from "../support/cli.ts";

const COUNT = Number(process.env.MODULES ?? 30);

afterAll(removeTemporaryFolders);

const callsOf = (prefix: string, functions: string[]) =>
  [0, 3].flatMap((x) => functions.map((it) => `${prefix}${it}(${x})`)).join(", ");

test("generated Go modules behave the same once split", async () => {
  const { files, folders } = await splitGenerated(go, COUNT);
  const imports = folders.map(({ name }) => `import ${name} "example.com/all/${name}"\n`).join("");
  const prints = folders.map(({ name, functions }) => `fmt.Println(${callsOf(`${name}.`, functions)})\n`).join("");
  const main = `package main\nimport "fmt"\n${imports}func main() {\n${prints}}\n`;
  const project = { ...files, "main.go": main, "go.mod": "module example.com/all\n\ngo 1.19\n" };
  expectSameResults(run(project, "go run ."), folders);
});

test("generated Rust modules behave the same once split", async () => {
  const { files, folders } = await splitGenerated(rust, COUNT);
  const modules = folders.map(({ name }) => `pub mod ${name} { const BASE: i64 = 7; pub mod whole; }\n`).join("");
  const prints = folders.map(
    ({ name, functions }) => `println!("{:?}", [${callsOf(`${name}::whole::`, functions)}]);\n`,
  );
  const main = `#![deny(private_interfaces)]\n${modules}fn main() {\n${prints.join("")}}\n`;
  expectSameResults(run({ ...files, "main.rs": main }, "rustc --edition 2021 -A unused main.rs; ./main"), folders);
});
