import { randomUUID } from "node:crypto";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { fingerprint } from "@planmesh/contracts/hash";
import { type Model, modelSettings, openModel, type Section } from "@planmesh/model";
import type { Sandbox } from "@planmesh/sandbox";
import { profileOf } from "@planmesh/targets";
import { lookUpDocs } from "@planmesh/verify";
import { readProject, replaceFiles } from "../folders.ts";
import { entryProblem } from "../hidden/score.ts";
import { withRetries } from "../retries.ts";
import type { Contestant, StepRequest } from "../sides/side.ts";
import { projectOf } from "../task.ts";
import { applyTurn, type Checked, visibleTexts } from "./agent-project.ts";
import { BudgetSpent, openBudget } from "./budget.ts";
import instructions from "./instructions.md?raw";
import { type Turn, turnReply } from "./reply.ts";

const MAX_TURNS = 30;
/** It gives up when it has produced the very same project this often. */
const MAX_VISITS = 3;
const MAX_UNUSABLE_TURNS = 2;
const USUAL_REPLY_TOKENS = 16_000;
const NOTE_CHARACTERS = 600;

interface Progress extends Checked {
  /** A paragraph for each earlier turn. */
  history: string[];
  docs: string;
}

function sectionsOf({ requests, target, environment }: StepRequest, progress: Progress): Section[] {
  const { current, history, failure, docs } = progress;
  const replyTokens = modelSettings(environment, "coder").outputTokens ?? USUAL_REPLY_TOKENS;
  const files = [...visibleTexts(current)].map(([path, text]) => ({
    title: `File ${path}`,
    text: `<file path="${path}">\n${text}${text === "" || text.endsWith("\n") ? "" : "\n"}</file>`,
    expendable: profileOf(target).isTest(path) ? 2 : 1,
  }));
  const [requirement = "", ...changes] = requests;
  const goal = changes.length === 0 ? "Build what the request asks for." : `Make change ${changes.length}.`;
  const entry = `The entry is ${current.project.entry ?? "not declared"}.`;
  return [
    { title: "Request", text: requirement },
    { title: "Guides", text: Object.values(profileOf(target).guides).join("\n\n") },
    ...changes.map((text, index) => ({ title: `Change ${index + 1}, which wins over what came before`, text })),
    ...files,
    { title: "Documentation of the installed packages", text: docs, expendable: 4 },
    { title: "Your earlier turns", text: history.join("\n\n"), expendable: 3 },
    { title: "What fails now", text: failure ?? "" },
    { title: "Now", text: `${goal} ${entry} A reply has room for about ${replyTokens} tokens.` },
  ];
}

function describeTurn(number: number, turn: Turn, failure: string | undefined, visits: number): string {
  return [
    `Turn ${number} changed ${[...turn.written.keys(), ...turn.deleted].join(", ") || "no file"}.`,
    turn.note && `Your note: ${turn.note.slice(0, NOTE_CHARACTERS)}`,
    failure === undefined ? "The tests passed." : `It failed: ${failure.slice(0, 200)}`,
    visits > 1 && "The project has been exactly like this before. Try something different.",
  ]
    .filter(Boolean)
    .join("\n");
}

/** One agent with the coder's model. `needsEntry` is whether the task is a program, which its request makes plain. */
export function agentSide(sandbox: Sandbox, needsEntry: boolean): Contestant {
  return async (stepRequest) => {
    const { target, requests, folder, logFolder, environment, signal } = stepRequest;
    const current = { project: projectOf(stepRequest, stepRequest.entry), files: await readProject(folder) };
    const progress: Progress = { current, history: [], failure: undefined, docs: "" };
    const budget = openBudget(environment);
    const log = (text: string): Promise<void> => appendFile(join(logFolder, "turns.log"), `${text}\n\n`);

    /** Works until it is done, or else says why it stopped. */
    async function work(model: Model): Promise<string | undefined> {
      const run = `baseline-${randomUUID()}`;
      const visited: string[] = [];
      let unusableTurns = 0;
      for (let round = 1; round <= MAX_TURNS; round++) {
        const key = { run, task: "baseline", revision: requests.length - 1, round };
        const conversation = model.converse({ key, gate: budget.gate, signal });
        const format = turnReply(target, visibleTexts(progress.current));
        const sections = sectionsOf(stepRequest, progress);
        const answer = await withRetries(() => conversation.ask({ instructions, sections, format }), signal);
        if (!answer.ok) {
          if (++unusableTurns === MAX_UNUSABLE_TURNS) return answer.unusable;
          progress.history.push(`Turn ${round} changed nothing. ${answer.unusable}`);
          continue;
        }
        const turn = answer.value;
        Object.assign(progress, await withRetries(() => applyTurn(sandbox, progress.current, turn, signal), signal));
        const { project, files } = progress.current;
        if (turn.done && needsEntry) progress.failure ??= entryProblem(target, project.entry, [...files.keys()]);

        const { failure } = progress;
        const state = fingerprint([project, ...visibleTexts(progress.current)]);
        visited.push(state);
        const visits = visited.filter((each) => each === state).length;
        progress.history.push(describeTurn(round, turn, failure, visits));
        await log([progress.history.at(-1), failure].filter(Boolean).join("\n"));
        if (turn.done && failure === undefined) return undefined;
        if (visits === MAX_VISITS) return `It repeats itself. ${failure ?? ""}`;
        const wantsDocs = failure !== undefined && project.packages.length > 0;
        progress.docs = wantsDocs
          ? await withRetries(() => lookUpDocs(sandbox, project, files, failure, signal), signal)
          : "";
      }
      return `It was not done after ${MAX_TURNS} turns. ${progress.failure ?? ""}`;
    }

    const model = openModel(environment, "coder");
    const detail = await work(model)
      .catch((error: unknown) => {
        if (error instanceof BudgetSpent) return error.message;
        throw error;
      })
      .finally(() => model.close());
    await replaceFiles(folder, progress.current.files);
    return { succeeded: detail === undefined, detail, entry: progress.current.project.entry, spending: budget.spent() };
  };
}
