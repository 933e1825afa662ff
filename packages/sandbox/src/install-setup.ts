import type { Layout } from "./launch.ts";
import type { RegistrySettings } from "./registry-settings.ts";

interface InstallSetup {
  variables: Record<string, string>;
  homeFiles: Record<string, string>;
  /** Words that go before the command. */
  launcher: string[];
}

/** Cargo keeps settings and downloads in one folder. Only the downloads, and their locks, may outlive the command. */
const LINK_CARGO_CACHE = `mkdir -p "$0/registry" "$0/git"
ln -s "$0/registry" "$0/git" "$0/.package-cache" "$0/.package-cache-mutate" "$HOME/.cargo"
exec "$@"`;

/** What a command with the network gets besides: each package manager's registries, and a cache for its downloads. */
export function installSetup(registry: RegistrySettings, layout: Layout, nodePrefix?: string): InstallSetup {
  const { downloads, home } = layout;
  const variables: Record<string, string> = {
    ...registry.variables,
    ...(nodePrefix && { npm_config_nodedir: nodePrefix }),
    npm_config_cache: `${downloads}/npm`,
    pnpm_config_store_dir: `${downloads}/pnpm`,
    PIP_CACHE_DIR: `${downloads}/pip`,
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    POETRY_CACHE_DIR: `${downloads}/poetry`,
    UV_CACHE_DIR: `${downloads}/uv`,
    UV_LINK_MODE: "copy",
    UV_PYTHON_DOWNLOADS: "never",
    GOMODCACHE: `${downloads}/go`,
    GOFLAGS: "-modcacherw",
  };
  const homeFiles: Record<string, string> = {
    ".npmrc": registry.npmrc,
    ".config/pnpm/rc": `store-dir=${downloads}/pnpm\n`,
    ".yarnrc": `registry ${JSON.stringify(registry.yarnRegistry)}\ncache-folder ${JSON.stringify(`${downloads}/yarn`)}\n`,
    ".yarnrc.yml": JSON.stringify({
      npmRegistryServer: registry.yarnRegistry,
      globalFolder: `${downloads}/yarn-berry`,
    }),
    ".config/uv/uv.toml": registry.uvConfig,
    ".cargo/config.toml": registry.cargoConfig,
  };
  for (const [name, certificates] of registry.certificates) {
    homeFiles[`${name}.pem`] = certificates;
    variables[name] = `${home}/${name}.pem`;
  }
  return { variables, homeFiles, launcher: ["/bin/sh", "-c", LINK_CARGO_CACHE, `${downloads}/cargo`] };
}
