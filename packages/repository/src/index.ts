export { type Delivered, type Delivery, deliver } from "./deliver.ts";
export { type Files, manifestOf, readFiles, walk, writeWhole } from "./disk.ts";
export { lastGenerated } from "./generated.ts";
export { Git } from "./git.ts";
export * from "./journal.ts";
export * from "./project.ts";
