export * from "./asking.ts";
export { checkReachable, diagnoseEndpoint, requireModels } from "./checks.ts";
export { filesReply } from "./formats/files-reply.ts";
export { jsonReply } from "./formats/json-reply.ts";
export { type LocalModel, startLocalModel } from "./local/local-model.ts";
export { type ModelSettings, modelSettings } from "./model-settings.ts";
export { openModel } from "./open-model.ts";
export { estimateTokens } from "./tokens.ts";
