// Prepares a fresh clone: `node infra/setup/setup.mjs [--tests]`. Silent when nothing is missing.
// It runs before `npm ci`, so it imports only Node's own modules.
import { installNpmPackages } from "./npm-packages.mjs";
import { installPrograms } from "./programs.mjs";

const OLDEST_NODE = "20.20.0";
const CONFIGURATION_FAULT = 2;

const say = (text) => console.error(`planmesh: ${text}`);

function setUp(args) {
  if (args.some((argument) => argument !== "--tests")) {
    say("usage: node infra/setup/setup.mjs [--tests]");
    return false;
  }
  if (process.versions.node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) {
    say(`Node ${OLDEST_NODE} or later is needed, and this is ${process.versions.node}.`);
    return false;
  }
  if (process.platform === "win32") {
    say("Windows is not supported. Use WSL 2.");
    return false;
  }
  return installPrograms({ forTests: args.includes("--tests"), say }) && installNpmPackages({ say });
}

if (!setUp(process.argv.slice(2))) process.exitCode = CONFIGURATION_FAULT;
