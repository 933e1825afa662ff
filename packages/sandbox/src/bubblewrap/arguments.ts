import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { CONTAINER_LAYOUT, CONTAINER_WORKSPACE } from "../launch.ts";

export interface Mount {
  source: string;
  target: string;
  writable?: boolean;
}

export interface BubblewrapHost {
  bwrap: string;
  /** Set when Planmesh runs as root, whose processes the kernel would not count against a limit. */
  setpriv: string | undefined;
  /** Version 0.8 or later, which can size a tmpfs and forbid further user namespaces. */
  recent: boolean;
}

export interface Container {
  mounts: readonly Mount[];
  online: boolean;
  diskBytes: number;
}

export const NOBODY = 65534;
export const INFO_DESCRIPTOR = 3;
export const MEMORY_FOLDERS = [CONTAINER_WORKSPACE, CONTAINER_LAYOUT.temporary, "/dev/shm"];

const USER_ID = "1000";

/** Files for the home folder, which /etc links to. */
export const ETC_FILES = {
  passwd: `sandbox:x:${USER_ID}:${USER_ID}::${CONTAINER_LAYOUT.home}:/bin/sh\n`,
  group: `sandbox:x:${USER_ID}:\n`,
  hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
};

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const SYSTEM_FILES = [
  "/etc/alternatives",
  "/etc/chromium.d",
  "/etc/fonts",
  "/etc/ld.so.cache",
  "/etc/mime.types",
  "/etc/protocols",
  "/etc/services",
  "/etc/terminfo",
  "/home/linuxbrew/.linuxbrew/Cellar",
  "/home/linuxbrew/.linuxbrew/lib",
  "/home/linuxbrew/.linuxbrew/opt",
  "/opt/google/chrome",
  "/var/cache/fontconfig",
];
const NETWORK_FILES = [
  "/etc/hosts",
  "/etc/resolv.conf",
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ca-certificates",
  "/etc/pki/ca-trust",
  "/etc/pki/tls/certs",
  "/etc/pki/tls/cert.pem",
];

/** The command line that starts a container. What to run in it goes after these words. */
export function bubblewrapArgv(host: BubblewrapHost, container: Container): string[] {
  const mounts = container.mounts.filter(
    ({ source, target }) =>
      source !== target || !SYSTEM_FOLDERS.some((folder) => `${source}/`.startsWith(`${folder}/`)),
  );
  if (!host.setpriv) return containerArgv(host, { ...container, mounts });

  // `nobody` can't reach a runtime or a cache under root's home, so an outer bubblewrap first puts each within reach.
  const staged = (index: number): string => `/tmp/${index}`;
  return [
    ...[host.bwrap, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"],
    ...mounts.flatMap(({ source }, index) => ["--bind", source, staged(index)]),
    ...["--ro-bind", host.bwrap, "/tmp/bwrap", "--chdir", "/"],
    ...[host.setpriv, `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--inh-caps=-all"],
    ...containerArgv(
      { ...host, bwrap: "/tmp/bwrap" },
      { ...container, mounts: mounts.map((mount, index) => ({ ...mount, source: staged(index) })) },
    ),
  ];
}

function containerArgv({ bwrap, recent }: BubblewrapHost, { mounts, online, diskBytes }: Container): string[] {
  const linked = Object.keys(ETC_FILES).filter((name) => !(online && name === "hosts"));
  return [
    ...[bwrap, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--as-pid-1"],
    ...(online ? ["--share-net"] : []),
    ...(recent ? ["--disable-userns"] : []),
    ...["--uid", USER_ID, "--gid", USER_ID, "--hostname", "sandbox", "--info-fd", String(INFO_DESCRIPTOR)],
    ...SYSTEM_FOLDERS.filter(existsSync).flatMap((folder) =>
      lstatSync(folder).isSymbolicLink() ? ["--symlink", readlinkSync(folder), folder] : ["--ro-bind", folder, folder],
    ),
    ...[...SYSTEM_FILES, ...(online ? NETWORK_FILES : [])].flatMap((path) => ["--ro-bind-try", path, path]),
    ...linked.flatMap((name) => ["--symlink", `${CONTAINER_LAYOUT.home}/etc/${name}`, `/etc/${name}`]),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...MEMORY_FOLDERS.flatMap((folder) => [
      ...(recent ? ["--size", `${Math.ceil(diskBytes)}`] : []),
      "--tmpfs",
      folder,
    ]),
    ...mounts.flatMap(({ source, target, writable }) => [writable ? "--bind" : "--ro-bind", source, target]),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--"],
  ];
}
