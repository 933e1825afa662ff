import { execFileSync } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";

/** Writes the client's declarations, and those that they import, to `outdir`. Only zod's remain outside. */
export async function writeDeclarations(root, outdir) {
  const emitted = join(outdir, "..", "emitted");
  const configuration = join(emitted, "tsconfig.json");
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: root,
    outDir: emitted,
  };
  const sources = ["client", "contracts"].map((name) => join(root, "packages", name, "src"));
  await mkdir(emitted, { recursive: true });
  await writeFile(
    configuration,
    JSON.stringify({ extends: join(root, "tsconfig.base.json"), compilerOptions, include: sources }),
  );
  execFileSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "--project", configuration], {
    stdio: "inherit",
  });

  const modules = new Set(["client/src/index"]);
  for (const module of modules) {
    const text = await readFile(join(emitted, "packages", `${module}.d.ts`), "utf8");
    const linked = text.replaceAll(/(?<=from |import\()"(@planmesh\/\w+|\.[^"]*)"/g, (_quoted, name) => {
      const target = name.startsWith(".")
        ? join(dirname(module), name.replace(/\.ts$/, ""))
        : `${name.split("/")[1]}/src/index`;
      modules.add(target);
      return `"./${relative(dirname(module), target)}.js"`;
    });
    await mkdir(dirname(join(outdir, module)), { recursive: true });
    await writeFile(join(outdir, `${module}.d.ts`), linked);
  }
  await rm(emitted, { recursive: true });
}
