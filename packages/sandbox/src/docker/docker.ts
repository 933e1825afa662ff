import { InputError, messageOf } from "@planmesh/contracts";
import { findProgram, installCommand } from "@planmesh/processes";
import type { Environment } from "@planmesh/settings";
import { CONTAINER_LAYER, CONTAINER_LAYOUT, CONTAINER_TOOLCHAIN, prepareLaunch } from "../launch.ts";
import { readRegistrySettings } from "../registry-settings.ts";
import type { Command, CommandResult, Sandbox } from "../sandbox.ts";
import { type Places, sandboxOn } from "../toolchains.ts";
import { Containers } from "./containers.ts";
import { connectEngine } from "./engine.ts";
import { DEFAULT_IMAGE, obtainImage } from "./image.ts";
import { VolumeStore } from "./volume-store.ts";

const PRINT_NODE_PREFIX = 'cd "$(dirname "$(readlink -f "$(command -v node)")")/.." && test -d include/node && pwd';

export async function openDocker(environment: Environment): Promise<Sandbox> {
  const engine = connectEngine(environment);
  await engine((docker) => docker.ping()).catch((error: unknown) => {
    const fix = findProgram("docker", environment)
      ? "Start it and give your user access to its socket, or set DOCKER_HOST."
      : `Set DOCKER_HOST, or install it: ${installCommand("docker", environment)}`;
    throw new InputError(`${messageOf(error)} ${fix}`);
  });
  const imageName = environment.PLANMESH_SANDBOX_IMAGE || DEFAULT_IMAGE;
  const installNetwork = environment.PLANMESH_SANDBOX_INSTALL_NETWORK || "bridge";
  const image = await obtainImage(engine, imageName);
  const layout = { ...CONTAINER_LAYOUT, systemPath: image.path };
  const containers = new Containers(engine, image.id);
  const store = new VolumeStore(engine, containers);
  let nodePrefix: string | undefined;

  async function execute(command: Command, online: boolean, { toolchain, layer }: Places = {}): Promise<CommandResult> {
    const registry = online ? readRegistrySettings(environment) : undefined;
    const launch = prepareLaunch(command, { layout, nodePrefix, registry });
    const volumes = toolchain ? [{ name: toolchain, target: CONTAINER_TOOLCHAIN, writable: online }] : [];
    if (layer) volumes.push({ name: layer.place, target: CONTAINER_LAYER, writable: false });
    if (online) volumes.push({ name: await store.downloads(), target: layout.downloads, writable: true });
    return containers.run(launch, { network: online ? installNetwork : "none", volumes });
  }

  const trial = await execute({ argv: ["sh", "-c", PRINT_NODE_PREFIX], files: new Map() }, false).catch(
    (error: unknown) => {
      throw new InputError(
        `Docker can't run the image ${imageName}, which needs sh, head and tar. ${messageOf(error)}`,
      );
    },
  );
  nodePrefix = trial.stdout.trim() || undefined;
  return sandboxOn({ kind: "docker", store, identity: image.id, execute, close: () => containers.close() });
}
