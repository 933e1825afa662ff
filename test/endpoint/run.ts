// Tries the endpoint that the environment names, for real money: npm run test:endpoint
import { removeTemporaryFolders } from "../support/cli.ts";
import { tryEndpoint } from "./trial.ts";

const { OPENAI_API_KEY, OPENAI_BASE_URL, PLANMESH_MODEL } = process.env;
if (!PLANMESH_MODEL || !(OPENAI_API_KEY || OPENAI_BASE_URL || PLANMESH_MODEL.startsWith("local:"))) {
  console.error("Nothing was tried. Set PLANMESH_MODEL and OPENAI_API_KEY, and OPENAI_BASE_URL for another provider.");
  process.exit(2);
}
if (await tryEndpoint(process.env)) removeTemporaryFolders();
else process.exitCode = 1;
