import { type Project, SERVICE_VARIABLES } from "@planmesh/contracts";
import type { TargetProfile } from "./profile.ts";
import { profileOf } from "./registry.ts";

const PORT = 8000;

const quoted = (text: string): string => (/^[\w./:@,+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** What a person types in a fresh clone: the target's commands, and the variables that the project needs. */
export function printedCommands(
  project: Pick<Project, "name" | "target" | "entry" | "services" | "env" | "page">,
): ReturnType<TargetProfile["commands"]> {
  const { name, services = [], env = {}, page } = project;
  const profile = profileOf(project.target);
  const commands = profile.commands(project);
  const examples = {
    postgres: `postgresql://localhost/${name.toLowerCase()}   # a Postgres database of yours`,
    redis: "redis://localhost:6379   # a Redis of yours",
  };
  const variables = {
    ...Object.fromEntries(Object.entries(env).map(([variable, value]) => [variable, quoted(value)])),
    ...Object.fromEntries(services.map((service) => [SERVICE_VARIABLES[service], examples[service]])),
    ...(page && { PORT: `${PORT}   # it serves http://127.0.0.1:${PORT}${page}` }),
    ...(page && profile.browser && { CHROMIUM: '"$(command -v chromium)"   # for its tests' }),
  };
  const exported = Object.entries(variables).map(([variable, value]) => `export ${variable}=${value}`);
  return { ...commands, install: [...commands.install, ...exported] };
}
