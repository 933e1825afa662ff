import { randomBytes } from "node:crypto";
import { TransientError } from "@planmesh/contracts";
import type { VolumeInspectInfo } from "dockerode";
import { CONTAINER_LAYOUT, prepareLaunch } from "../launch.ts";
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
    if (!place || (await this.inspect(place))) return place;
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

  private async removeAbandoned(): Promise<void> {
    const { Volumes } = await this.engine((docker) => docker.listVolumes({ filters: { label: [NAME_LABEL] } }));
    const nowMs = await engineTimeMs(this.engine);
    for (const { Name, CreatedAt = "", Labels } of (Volumes ?? []) as (VolumeInspectInfo & { CreatedAt?: string })[]) {
      const isOld = nowMs - Date.parse(CreatedAt) > ABANDONED_AFTER_MS;
      if (isOld && (await this.find(Labels?.[NAME_LABEL] ?? "")) !== Name) await this.remove(Name);
    }
  }
}

function pointerOf(name: string): string {
  return `planmesh-toolchain-${name}`;
}
