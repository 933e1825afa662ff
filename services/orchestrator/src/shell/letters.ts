import { open } from "@planmesh/bus";
import {
  DeadLetter,
  InputError,
  messageOf,
  NotFoundError,
  type ReceivedOf,
  SUBJECTS,
  Submission,
} from "@planmesh/contracts";
import type { Redis } from "ioredis";
import { lettersOf, settleLetters } from "../rules/commands.ts";
import { onDeadTask } from "../rules/results.ts";
import { mayActOn } from "./roles.ts";
import type { Runs } from "./runs.ts";
import type { Submissions } from "./submissions.ts";

/** Letters that belong to no task. A task's letter is part of its run's state. */
const LOOSE = "planmesh:letters";
const LOOSE_LETTERS = 1_000;
const LOOSE_BYTES = 64_000_000;

const STORE_LOOSE = `
local ids, bytes = redis.call('HKEYS', KEYS[1]), #ARGV[2]
for _, id in ipairs(ids) do
  if id == ARGV[1] then return 1 end
  bytes = bytes + redis.call('HSTRLEN', KEYS[1], id)
end
if #ids >= ${LOOSE_LETTERS} or bytes > ${LOOSE_BYTES} then return 0 end
return redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])`;

type Choice = ReceivedOf<"replayLetters">;

export class Letters {
  constructor(
    private readonly redis: Redis,
    private readonly runs: Runs,
    private readonly submissions: Submissions,
  ) {}

  /** False if there is no room: a faulty publisher must not fill the memory that the runs need. */
  async store(letter: DeadLetter, role: string): Promise<boolean> {
    const { task } = letter;
    if (!task) return (await this.redis.eval(STORE_LOOSE, 1, LOOSE, letter.id, JSON.stringify(letter))) === 1;
    await this.runs.apply(task.run, letter.id, (draft) => {
      if (mayActOn(draft, role, task)) onDeadTask(draft, task, letter);
    });
    return true;
  }

  async list({ letter, run }: Choice): Promise<DeadLetter[]> {
    const summaries = run ? [await this.runs.summary(run)] : await this.runs.active();
    const withLetters = summaries.filter(({ deadLetters }) => deadLetters > 0);
    const ofRuns = await Promise.all(withLetters.map(({ run }) => this.runs.apply(run, "letters", lettersOf)));
    const loose = run ? [] : (await this.redis.hvals(LOOSE)).map((text) => DeadLetter.parse(JSON.parse(text)));
    const found = [...ofRuns.flat(), ...loose].filter(({ id }) => letter === undefined || id === letter);
    if (letter !== undefined && found.length === 0) {
      throw new NotFoundError(`There is no dead letter ${letter}. List them with: planmesh dlq list`);
    }
    return found.sort((a, b) => a.time.localeCompare(b.time));
  }

  /** Among many, a letter that would only die again is left where it is. */
  async settle(action: "replay" | "drop", choice: Choice, cause: string): Promise<string[]> {
    if (!choice.letter && !choice.run && !choice.all)
      throw new InputError('Name a "letter" or a "run", or give "all": true.');
    const letters = await this.list(choice);
    const settled: string[] = [];
    for (const run of new Set(letters.flatMap(({ task }) => task?.run ?? []))) {
      settled.push(...(await this.runs.apply(run, cause, (draft) => settleLetters(draft, action, choice.letter))));
    }
    for (const letter of letters.filter(({ task }) => !task)) {
      try {
        if (action === "replay") await this.resubmit(letter);
        await this.redis.hdel(LOOSE, letter.id);
        settled.push(letter.id);
      } catch (error) {
        if (choice.letter)
          throw new InputError(
            `The letter still fails: ${messageOf(error)}\nSend a corrected message, and drop this one.`,
          );
      }
    }
    return settled;
  }

  private async resubmit({ id, subject, message, error }: DeadLetter): Promise<void> {
    if (subject !== SUBJECTS.submitted) throw new InputError(error);
    const opened = open(Submission, Buffer.from(message));
    await this.submissions.submit(opened.data, opened.id ?? id);
  }
}
