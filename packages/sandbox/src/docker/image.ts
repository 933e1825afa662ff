import { text } from "node:stream/consumers";
import { InputError, messageOf } from "@planmesh/contracts";
import { CONTAINER_LAYOUT } from "../launch.ts";
import { type Engine, unlessMissing } from "./engine.ts";

/** Debian with Python 3.12 and Node 22. No official image has both Node and a Python that can make environments. */
export const DEFAULT_IMAGE = "nikolaik/python-nodejs:python3.12-nodejs22-slim";

export interface Image {
  id: string;
  /** The image's own PATH. */
  path: string;
}

/** Pulls the image unless the engine has it. */
export async function obtainImage(engine: Engine, name: string): Promise<Image> {
  if (!/^\w[\w./:@-]*$/.test(name) || name.includes("..")) {
    throw new InputError(`PLANMESH_SANDBOX_IMAGE is "${name}", which is not the name of an image.`);
  }
  if (!(await engine((docker) => docker.getImage(name).inspect().catch(unlessMissing)))) await pull(engine, name);
  const { Id, Config } = await engine((docker) => docker.getImage(name).inspect());
  const path = Config?.Env?.find((variable) => variable.startsWith("PATH="))?.slice("PATH=".length);
  return { id: Id, path: path ?? CONTAINER_LAYOUT.systemPath };
}

async function pull(engine: Engine, name: string): Promise<void> {
  try {
    const fault = /"error":"(.*)"/.exec(await engine((docker) => docker.pull(name).then(text)))?.[1];
    if (fault) throw new Error(fault);
  } catch (error) {
    throw new InputError(
      `The sandbox image ${name} can't be pulled. Run \`docker pull ${name}\`, or set PLANMESH_SANDBOX_IMAGE ` +
        `to an image with node, npm and python3. ${messageOf(error)}`,
    );
  }
}
