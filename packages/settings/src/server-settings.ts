import { type Environment, textSetting } from "./environment.ts";

const SERVERS = {
  NATS: ["URL", "USER", "PASSWORD", "TOKEN", "CREDS", "TLS_CA", "TLS_CERT", "TLS_KEY"],
  REDIS: ["URL", "PASSWORD"],
};

/**
 * An application may have a `NATS_URL` or `REDIS_URL` of its own, so each setting has a `PLANMESH_` name that wins, and
 * `PLANMESH_NATS_URL=local` stands for none. Where a `.env` gave the plain `NATS_URL`, `NATS_URL_ORIGIN` names that file.
 */
export function serverSettings(
  merged: Environment,
  shell: Environment,
  files: ReadonlyMap<string, Environment>,
): Environment {
  const settings = { ...merged };
  for (const [server, fields] of Object.entries(SERVERS)) {
    const [url, ourUrl] = [textSetting(merged, `${server}_URL`), textSetting(merged, `PLANMESH_${server}_URL`)];
    const isAnothers = url !== undefined && ourUrl !== undefined && url !== ourUrl;
    for (const name of fields.map((field) => `${server}_${field}`)) {
      const ours = textSetting(merged, `PLANMESH_${name}`);
      if (ours) settings[name] = ours;
      else if (isAnothers) delete settings[name];
    }
  }
  if (textSetting(merged, "PLANMESH_NATS_URL") === "local") delete settings.NATS_URL;
  const giver = [...files].find(([, values]) => textSetting(values, "NATS_URL"));
  if (giver && !textSetting(shell, "NATS_URL") && !textSetting(merged, "PLANMESH_NATS_URL")) {
    settings.NATS_URL_ORIGIN = giver[0];
  }
  return settings;
}
