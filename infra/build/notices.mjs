import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * The licences of bundled libraries and fonts ask that their text goes wherever they go. `metafile` is esbuild's, and
 * `copied` has the folders of libraries that ship beside the bundle.
 */
export async function notices(metafile, workingFolder, copied = []) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders, ...copied].sort().map(async (folder) => {
    const read = (file) => readFile(join(workingFolder, folder, file), "utf8");
    const { name, license } = JSON.parse(await read("package.json"));
    const files = (await readdir(join(workingFolder, folder))).filter((file) =>
      /^(licen[cs]e|notice)(\.|$)/i.test(file),
    );
    return [`${name} (${license})`, ...(await Promise.all(files.map(read)))].join("\n\n");
  });
  return (await Promise.all(texts)).join("\n\n");
}
