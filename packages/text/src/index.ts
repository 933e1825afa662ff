export { decodeText } from "./decode-text.ts";
export { examplesIn, untestedExamples } from "./examples.ts";
export { nearest } from "./nearest.ts";
export { pastingHint } from "./pasted-text.ts";
export { openSource, type SourceFile } from "./source-file.ts";
