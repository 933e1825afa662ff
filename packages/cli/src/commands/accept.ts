import { InputError, NotFoundError } from "@planmesh/contracts";
import { Git, Journal, readWorkingCopy } from "@planmesh/repository";
import { type Context, commandLine } from "../context.ts";
import { EXIT } from "../exit.ts";
import { withSystem } from "../system/system.ts";

/** The sign-off is a tag, so that it travels with the repository and leaves the lock alone. */
async function tagAccepted(context: Context): Promise<string> {
  const { graph, assessment, files } = await readWorkingCopy(context.folder);
  if (!assessment.upToDate)
    throw new InputError(`The project is not verified as it stands. First run: ${commandLine(context, "build")}`);
  const git = new Git(context.folder);
  const [edited] = await git.uncommitted([...files.keys()]);
  if (edited) throw new InputError(`${edited} is not committed, and a sign-off is of a commit. Commit it first.`);
  const tag = `accepted/${(await git.head())?.slice(0, 12)}`;
  await git.identity();
  if (!(await git.ask("tag", "--list", tag))) {
    await git.run(["tag", "--annotate", "--file=-", tag], `Accept ${graph.name}\n\n${context.flags.note ?? ""}`);
  }
  return tag;
}

export async function accept(context: Context, [named]: string[]): Promise<number> {
  const { flags, output } = context;
  const journal = new Journal(context.folder);
  const tag = named === undefined ? await tagAccepted(context) : undefined;
  const last = journal.last();
  const succeededHere = last?.closed && journal.events(last.run).some(({ type }) => type === "planmesh.run.succeeded");
  const run = named ?? (succeededHere ? last.run : undefined);
  if (run) {
    await withSystem(context, "joining", async ({ client }) => {
      await client.command(run, "accept", { note: flags.note });
      if (run !== last?.run) return;
      const record = journal.recorder(run);
      for await (const event of client.followToRest(run)) record(event);
    }).catch((error: unknown) => {
      // The tag stands, even if the run has expired.
      if (!tag || !(error instanceof NotFoundError)) throw error;
    });
  }
  output.answer({ accepted: true, run, tag }, () => [
    tag ? `Accepted, as the git tag ${tag}.` : `Run ${run} is accepted.`,
  ]);
  return EXIT.done;
}
