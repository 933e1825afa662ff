// `npm start -- ARGS` in a checkout: builds the command, and runs it in the folder where the user typed.
await import("./bundle.mjs");

process.chdir(process.env.INIT_CWD ?? ".");
process.env.PLANMESH_COMMAND ??= "npm start --";
if (process.argv.length === 2) process.argv.push("demo");
await import("../../dist/planmesh.js");
