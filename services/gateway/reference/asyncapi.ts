import {
  DeadLetter,
  Envelope,
  ErrorReply,
  MESSAGE_VERSION,
  Presence,
  ROUTES,
  RunEvent,
  StoredReply,
  SUBJECTS,
  Submission,
  Task,
  TaskReport,
  type WorkerRole,
} from "@planmesh/contracts";
import type { z } from "zod";
import { Schemas } from "./schemas.ts";

const ROLE = "{role}" as WorkerRole;

interface OneWay {
  subject: string;
  summary: string;
  /** What Planmesh does with it, as seen from outside. */
  action: "send" | "receive";
  data: z.ZodType;
}

const ONE_WAY: Record<keyof typeof SUBJECTS, OneWay> = {
  submitted: {
    subject: SUBJECTS.submitted,
    summary: "Starts a run. It is kept until an orchestrator takes it.",
    action: "receive",
    data: Submission,
  },
  event: {
    subject: SUBJECTS.event("{run}", "{type}"),
    summary: "A run's progress, with a gapless sequence. The type has two parts, such as run.started.",
    action: "send",
    data: RunEvent,
  },
  task: { subject: SUBJECTS.task(ROLE, "{run}"), summary: "A role's work queue.", action: "send", data: Task },
  result: {
    subject: SUBJECTS.result(ROLE, "{run}"),
    summary: "What became of a task.",
    action: "receive",
    data: TaskReport,
  },
  dead: {
    subject: SUBJECTS.dead("{service}"),
    summary: "A message that could not be handled.",
    action: "send",
    data: DeadLetter,
  },
  presence: { subject: SUBJECTS.presence(ROLE), summary: "A worker's sign of life.", action: "send", data: Presence },
};

function channel(address: string, payload: object): object {
  const parameters = [...address.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, {}]);
  return { address, parameters: Object.fromEntries(parameters), messages: { message: { payload } } };
}

export function asyncApiDocument(): object {
  const schemas = new Schemas();
  const channels: Record<string, object> = {};
  const operations: Record<string, object> = {};
  const to = (name: string): object => ({ $ref: `#/channels/${name}` });
  const wrapped = (data: object): object => ({
    allOf: [schemas.refer("Envelope", Envelope), { type: "object", properties: { data } }],
  });
  const wrappedOrBare = (data: object): object => ({ anyOf: [wrapped(data), data] });

  for (const [name, { subject, summary, action, data }] of Object.entries(ONE_WAY)) {
    const body = schemas.refer(`${name}Data`, data);
    // An event's schema already includes its envelope.
    channels[name] = channel(subject, name === "event" ? body : (name === "submitted" ? wrappedOrBare : wrapped)(body));
    operations[name] = { action, summary, channel: to(name) };
  }
  for (const [name, { subject, description, request, reply }] of Object.entries(ROUTES)) {
    const replies = [
      schemas.refer(`${name}Reply`, reply),
      schemas.refer("ErrorReply", ErrorReply),
      ...(subject.startsWith("planmesh.query.") ? [schemas.refer("StoredReply", StoredReply)] : []),
    ];
    const address = subject.startsWith("planmesh.permit.") ? `${subject}.${ROLE}` : subject;
    channels[name] = channel(address, wrappedOrBare(schemas.refer(`${name}Request`, request)));
    channels[`${name}Reply`] = { address: null, messages: { message: { payload: { anyOf: replies } } } };
    operations[name] = {
      action: "receive",
      summary: description,
      channel: to(name),
      reply: { channel: to(`${name}Reply`) },
    };
  }
  return {
    asyncapi: "3.0.0",
    info: { title: "Planmesh over NATS", version: String(MESSAGE_VERSION) },
    defaultContentType: "application/json",
    servers: { nats: { host: "127.0.0.1:4222", protocol: "nats" } },
    channels,
    operations,
    components: { schemas: schemas.render("draft-07") },
  };
}
