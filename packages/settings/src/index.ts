export { cacheFolderOf, type Environment, numberSetting, roleKey, textSetting } from "./environment.ts";
export { loadEnvironment } from "./load-environment.ts";
