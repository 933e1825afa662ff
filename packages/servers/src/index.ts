export { type Environment, findProgram, installCommand } from "./programs.ts";
