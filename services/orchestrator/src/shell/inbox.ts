import {
  type Bus,
  type Consumption,
  consume,
  type Delivery,
  type Disposition,
  open,
  QUEUES,
  type Queue,
  type ServiceOptions,
  sendDeadLetter,
} from "@planmesh/bus";
import {
  DeadLetter,
  InputError,
  messageOf,
  NotFoundError,
  SUBJECTS,
  Submission,
  TaskReport,
} from "@planmesh/contracts";
import { onReport } from "../rules/results.ts";
import type { Letters } from "./letters.ts";
import type { Projects } from "./projects.ts";
import type { Runs } from "./runs.ts";
import type { Submissions } from "./submissions.ts";

export interface Parts extends ServiceOptions {
  bus: Bus;
  runs: Runs;
  submissions: Submissions;
  projects: Projects;
  letters: Letters;
}

/** Messages from the queues wait while Redis is away, so a message that fails this often has a fault of its own. */
const MAX_DELIVERIES = 5;
const LONGEST_WAIT_FOR_ROOM_MS = 5 * 60_000;

/** A run that has expired needs nothing more. */
function unlessExpired(error: unknown): void {
  if (!(error instanceof NotFoundError)) throw error;
}

function senderOf({ subject }: Delivery): string {
  return subject.split(".")[2] as string;
}

/** Takes submissions, results and dead letters off their queues. */
export function openInbox({ bus, logger, metrics, runs, submissions, letters }: Parts): Consumption[] {
  async function takeSubmission(delivery: Delivery): Promise<Disposition> {
    const { data, id } = open(Submission, delivery.bytes);
    logger.info({ run: await submissions.submit(data, id ?? delivery.id) }, "run submitted");
    return "done";
  }

  async function takeReport(delivery: Delivery): Promise<Disposition> {
    const { data: report } = open(TaskReport, delivery.bytes);
    const role = senderOf(delivery);
    try {
      await runs.apply(report.run, delivery.id, (draft) => onReport(draft, role, report)).catch(unlessExpired);
    } catch (error) {
      if (delivery.count < MAX_DELIVERIES) throw new Error(messageOf(error));
      // The letter names the task, so that its run pauses and can be replayed rather than waiting for ever.
      await sendDeadLetter(bus, delivery, messageOf(error), {
        run: report.run,
        task: report.task,
        attempt: report.attempt,
      });
    }
    return "done";
  }

  async function takeLetter(delivery: Delivery): Promise<Disposition> {
    const { data: letter } = open(DeadLetter, delivery.bytes);
    if ((await letters.store(letter, senderOf(delivery)).catch(unlessExpired)) !== false) return "done";
    if (delivery.count === 1)
      logger.warn({ letter: letter.id }, "a dead letter waits for room; drop others with: planmesh dlq drop");
    return { retryInMs: Math.min(1_000 * 2 ** (delivery.count - 1), LONGEST_WAIT_FOR_ROOM_MS) };
  }

  function drain(queue: Queue, slots: number, take: (delivery: Delivery) => Promise<Disposition>): Consumption {
    const handle = async (delivery: Delivery): Promise<Disposition> => {
      try {
        return await take(delivery);
      } catch (error) {
        const hopeless =
          error instanceof InputError || error instanceof NotFoundError || delivery.count > MAX_DELIVERIES;
        if (!hopeless) throw error;
        logger.error({ subject: delivery.subject, error: messageOf(error) }, "a message became a dead letter");
        metrics?.deadLetters.inc({ role: "orchestrator" });
        if (delivery.subject !== SUBJECTS.dead(bus.name)) await sendDeadLetter(bus, delivery, messageOf(error));
      }
      return "done";
    };
    return consume(bus, { queue, slots, logger, handle });
  }

  return [
    drain(QUEUES.submissions, 4, takeSubmission),
    drain(QUEUES.results, 128, takeReport),
    drain(QUEUES.letters, 8, takeLetter),
  ];
}
