export { decodeText } from "./decode-text.ts";
export { type Environment, numberSetting, roleKey, textSetting } from "./environment.ts";
export { loadEnvironment } from "./load-environment.ts";
export { nearest } from "./nearest.ts";
export { pastingHint } from "./pasted-text.ts";
