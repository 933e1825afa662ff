import { DeadLetter, SUBJECTS, type TaskReference } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import type { Bus } from "./bus.ts";
import type { Delivery } from "./consume.ts";

/** Escaped inside another message, the longest text that is sure to fit. */
const SURE_CHARACTERS = 150_000;

function fitting(text: string): string {
  return Buffer.byteLength(JSON.stringify(text)) < 900_000 ? text : text.slice(0, SURE_CHARACTERS);
}

/** Resolves once the letter is stored, so the original may then be acknowledged. */
export async function sendDeadLetter(bus: Bus, delivery: Delivery, error: string, task?: TaskReference): Promise<void> {
  const id = task ? `${task.run}.${task.task}.${task.attempt}` : fingerprint([delivery.subject, delivery.id]);
  await bus.publish({
    subject: SUBJECTS.dead(bus.name),
    type: "planmesh.dead",
    schema: DeadLetter,
    run: task?.run,
    cause: delivery.id,
    data: {
      id,
      subject: delivery.subject,
      message: fitting(Buffer.from(delivery.bytes).toString()),
      error: error.slice(0, 4_000),
      deliveries: delivery.count,
      time: new Date().toISOString(),
      task,
    },
  });
}
