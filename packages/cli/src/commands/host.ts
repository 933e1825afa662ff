import { openFolder } from "@planmesh/app/home";
import { doctor as examine } from "@planmesh/host/doctor";
import { serveLocally, serve as serveRoles } from "@planmesh/host/serve";
import { type Context, commandLine } from "../context.ts";
import { indented } from "../display/words.ts";
import { EXIT } from "../exit.ts";

export function serve(context: Context, roles: string[]): Promise<void> {
  return serveRoles(context, roles, (link) => context.output.print(`Dashboard: ${link}`));
}

export function up(given: Context): Promise<void> {
  const context: Context = { ...given, openFolder: (client) => openFolder(given, client) };
  if (context.environment.NATS_URL) return serve(context, ["gateway"]);
  return serveLocally(context, (link) =>
    context.output.answer({ link }, () => [
      [["bold", "Planmesh is up."], " Stop it with Ctrl-C."],
      `Dashboard: ${link}`,
      `Commands in this folder join it. Get a run's result with: ${commandLine(context, "pull RUN")}`,
    ]),
  );
}

export async function doctor(context: Context): Promise<number> {
  const findings = await examine(context);
  const ok = findings.every((finding) => finding.ok);
  context.output.answer({ ok, findings }, () =>
    findings.map(({ name, ok: passed, detail }) => [
      passed ? ["green", "✓ "] : ["red", "✗ "],
      name.padEnd(14),
      indented(detail, " ".repeat(16)).trimStart(),
    ]),
  );
  return ok ? EXIT.done : EXIT.usage;
}
