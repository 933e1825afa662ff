// Prints the start of an installed package's README, or what its README and declarations say of a name in it.
const fs = require("node:fs");
const path = require("node:path");

const [, whole] = process.argv.slice(1);
const [first, ...rest] = whole.split(/ +/);
const [, stem, tail] = /^((?:@[^/]+\/)?[^/.]+)(.*)$/.exec(first) ?? [];
const roots = [
  ".",
  ...["packages", "apps"].filter(fs.existsSync).flatMap((top) => fs.readdirSync(top).map((name) => `${top}/${name}`)),
];
const find = (name) =>
  roots.map((root) => path.join(root, "node_modules", name)).find((folder) => fs.existsSync(`${folder}/package.json`));
const [folder, names] = find(first) ? [find(first), rest] : [stem && find(stem), [...tail.split(/[./]/), ...rest]];
if (!folder) process.exit(0);

const { name, version } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
const read = (top, pattern) =>
  fs
    .readdirSync(top, { recursive: true })
    .filter((file) => pattern.test(file) && !file.includes("node_modules"))
    .map((file) => fs.readFileSync(path.join(top, file), "utf8"));
const readme = read(folder, /^readme(\.md)?$/i).join("\n");
const word = names.filter(Boolean).at(-1)?.replace(/\W/g, "");
console.log(`${name} ${version}\n`);
if (!word) console.log(readme);
else {
  const declarations = [folder, find(`@types/${name}`)].filter(Boolean).flatMap((top) => read(top, /\.d\.[cm]?ts$/));
  const declared = new RegExp(`^\\s*((export|declare|function|const|class|interface|type|readonly) )*${word}\\b`, "m");
  const passages = [
    ...declarations
      .flatMap((text) => text.split(/^(?=\s*\/\*\*)|(?<!\*\/)\n(?=export |declare )/m))
      .filter((text) => declared.test(text)),
    ...readme.split(/^(?=#)/m).filter((text) => new RegExp(`\\b${word}\\b`).test(text)),
  ];
  console.log([...new Set(passages)].map((text) => text.trim().slice(0, 1500)).join("\n\n"));
}
