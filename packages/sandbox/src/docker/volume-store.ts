import { randomBytes } from "node:crypto";
import { TransientError } from "@planmesh/contracts";
import type { VolumeInspectInfo } from "dockerode";
import { CONTAINER_LAYOUT, prepareLaunch } from "../launch.ts";
import { KEPT_LAYERS, LAYER_PREFIX } from "../layers.ts";
import { ABANDONED_AFTER_MS, type ToolchainStore } from "../toolchains.ts";
import type { Containers } from "./containers.ts";
import { type Engine, engineTimeMs, unlessMissing } from "./engine.ts";

const NAME_LABEL = "planmesh.toolchain.name";
const PLACE_LABEL = "planmesh.toolchain.place";
const DOWNLOADS_VOLUME = "planmesh-downloads";

/**
 * Toolchains as named volumes. An empty volume, whose label names the filled one, publishes it: asked to create
 * a volume that exists, the engine keeps the first one's labels.
 */
export class VolumeStore implements ToolchainStore {
  private hasDownloads = false;

  constructor(
    private readonly engine: Engine,
    private readonly containers: Containers,
  ) {}

  /** The volume for package managers' download caches. */
  async downloads(): Promise<string> {
    if (!this.hasDownloads) await this.createWritable(DOWNLOADS_VOLUME, {});
    this.hasDownloads = true;
    return DOWNLOADS_VOLUME;
  }

  async find(name: string): Promise<string | undefined> {
    const place = (await this.inspect(pointerOf(name)))?.Labels?.[PLACE_LABEL];
    // A container that asks for a volume which was just removed gets an empty one, with no label.
    if (!place || (await this.inspect(place))?.Labels?.[NAME_LABEL]) return place;
    await this.remove(pointerOf(name));
    return undefined;
  }

  async create(name: string): Promise<string> {
    await this.removeAbandoned();
    const place = `${pointerOf(name)}-${randomBytes(6).toString("hex")}`;
    await this.createWritable(place, { [NAME_LABEL]: name });
    return place;
  }

  async publish(name: string, place: string): Promise<string> {
    await this.engine((docker) => docker.createVolume({ Name: pointerOf(name), Labels: { [PLACE_LABEL]: place } }));
    return (await this.find(name)) ?? place;
  }

  async remove(place: string): Promise<void> {
    // What can't be removed is unpublished, so it only takes room.
    await this.engine((docker) => docker.getVolume(place).remove()).catch(() => undefined);
  }

  private inspect(volume: string): Promise<VolumeInspectInfo | undefined> {
    return this.engine((docker) => docker.getVolume(volume).inspect().catch(unlessMissing));
  }

  /** A new volume belongs to root, and installs run as another user. */
  private async createWritable(name: string, labels: Record<string, string>): Promise<void> {
    await this.engine((docker) => docker.createVolume({ Name: name, Labels: labels }));
    const launch = prepareLaunch({ argv: ["chmod", "777", "/volume"], files: new Map() }, { layout: CONTAINER_LAYOUT });
    const volumes = [{ name, target: "/volume", writable: true }];
    const { exitCode, stderr } = await this.containers.run(launch, { network: "none", volumes, asRoot: true });
    if (exitCode !== 0) throw new TransientError(`The volume ${name} can't be made writable: ${stderr.trim()}`);
  }

  /** The engine refuses to remove a volume that is in use, which then stays published. */
  async removeOldLayers(): Promise<void> {
    const layers = (await this.places()).filter(({ name }) => name.startsWith(LAYER_PREFIX));
    for (const { name, place } of layers.sort((a, b) => b.createdMs - a.createdMs).slice(KEPT_LAYERS)) {
      if ((await this.find(name)) !== place) continue;
      await this.remove(place);
      await this.find(name);
    }
  }

  private async removeAbandoned(): Promise<void> {
    const nowMs = await engineTimeMs(this.engine);
    for (const { name, place, createdMs } of await this.places()) {
      if (nowMs - createdMs > ABANDONED_AFTER_MS && (await this.find(name)) !== place) await this.remove(place);
    }
  }

  private async places(): Promise<{ name: string; place: string; createdMs: number }[]> {
    const { Volumes } = await this.engine((docker) => docker.listVolumes({ filters: { label: [NAME_LABEL] } }));
    return (Volumes ?? []).map(({ Name, Labels, CreatedAt = "" }: VolumeInspectInfo & { CreatedAt?: string }) => ({
      name: Labels[NAME_LABEL] ?? "",
      place: Name,
      createdMs: Date.parse(CreatedAt),
    }));
  }
}

function pointerOf(name: string): string {
  return `planmesh-toolchain-${name}`;
}
