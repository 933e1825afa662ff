export {
  budgetOf,
  CACHE_MARKERS,
  cacheFolderOf,
  type Environment,
  MODEL_APIS,
  numberSetting,
  roleKey,
  textSetting,
} from "./environment.ts";
export { loadEnvironment } from "./load-environment.ts";
