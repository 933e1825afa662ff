import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Bus } from "@planmesh/bus";
import { SUBJECTS } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/cli.ts";
import { writeCertificates } from "./certificates.ts";
import { ofType, POLLING, reply, useShippedCluster } from "./cluster.ts";

/** The subjects among these that the server refuses to this connection. */
async function refused({ connection }: Bus, operation: "publish" | "subscribe", subjects: string[]) {
  const found: string[] = [];
  const last = "never.allowed";
  const statuses = connection.status();
  for (const subject of [...subjects, last]) {
    if (operation === "publish") connection.publish(subject, "{}");
    else connection.subscribe(subject, { callback: () => {} });
  }
  for await (const { permissionContext } of statuses) {
    if (permissionContext?.subject === last) break;
    if (permissionContext) found.push(permissionContext.subject);
  }
  return found;
}

test("a build works, a client reads its events from the stream, and the key is in nothing that is kept", async () => {
  let echoed = false;
  const { start, startWorkers, submit, until, connect, backend, model, log } = await useShippedCluster(
    (call) => {
      if (echoed) return reply(call);
      echoed = true;
      return { status: 500, body: { error: { message: `Bad header ${call.headers.authorization}` } } };
    },
    { natsArguments: ["--trace"] },
  );
  await start("orchestrator");
  await startWorkers();
  const run = await submit(1);
  const events = await until(run, "run.succeeded");

  const { jetStream } = await connect("client");
  const reader = await jetStream.consumers.get("PLANMESH_EVENTS", { filterSubjects: SUBJECTS.event(run, ">") });
  const stored = [];
  for await (const message of await reader.fetch({ max_messages: events.length })) stored.push(message.json());
  expect(stored).toEqual(events);

  // The server's trace holds every message, and Redis's append-only file every write.
  const files = readdirSync(backend.folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const texts = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  const kept = [...texts, backend.nats.output, log()].join();
  expect(ofType(events, "task.retried")[0].data.error).toContain("Bad header");
  expect(kept).toContain("MSG_PAYLOAD");
  expect(kept.match(/Violation.*/g)).toBeNull();
  expect(kept.includes(model.environment.OPENAI_API_KEY)).toBe(false);
  const logged = log()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(logged).toContainEqual(expect.objectContaining({ run, component: "c0", task: expect.any(String) }));
});

test.each(["client", "coder"] as const)(
  "a %s can't send a verdict, a task or an event, or take others' work",
  async (user) => {
    const { start, connect } = await useShippedCluster();
    await start("orchestrator");
    const forbidden = [
      SUBJECTS.result("runner", "x"),
      SUBJECTS.result("reviewer", "x"),
      SUBJECTS.task("coder", "x"),
      SUBJECTS.event("x", "run.succeeded"),
      SUBJECTS.dead("orchestrator"),
      "planmesh.permit.acquire.reviewer",
      "_PLANMESH.runner.inbox",
      "_INBOX.inbox",
      "$JS.API.STREAM.CREATE.OTHER",
      "$JS.API.STREAM.PURGE.PLANMESH_EVENTS",
      "$JS.API.CONSUMER.MSG.NEXT.PLANMESH_TASKS.runner",
      "$JS.ACK.PLANMESH_TASKS.runner.1.1.1.1.0",
      user === "client" ? SUBJECTS.result("coder", "x") : "planmesh.command.x.accept",
    ];
    expect(await refused(await connect(user), "publish", ["planmesh.query.chunks", ...forbidden])).toEqual(forbidden);
    const hidden = [">", "planmesh.task.>", "planmesh.command.>", "planmesh.permit.>", "_PLANMESH.runner.>"];
    expect(await refused(await connect(user), "subscribe", hidden)).toEqual(hidden);
  },
);

test("a coder's own subjects don't let it speak for another role's task", async () => {
  const { start, submit, until, connect, client } = await useShippedCluster();
  await start("orchestrator");
  const run = await submit(1);
  const issued = ofType(await until(run, "task.issued", 3), "task.issued").map(({ data }) => data);
  const [own, others] = ["coder", "runner"].map((role) => ({
    run,
    attempt: 1,
    task: issued.find((it) => it.role === role).task,
  }));
  const coder = await connect("coder");

  // A permit would let it store the reply that the task's real worker is then handed.
  const call = { call: 0, model: "m", inputTokensAtMost: 1, outputTokens: 1 };
  const ask = async (task, permit) => (await coder.request("acquirePermit", { ...task, ...call, permit })).answer;
  expect([await ask(others, "a"), await ask(own, "b")]).toEqual(["withdrawn", "granted"]);

  const time = new Date().toISOString();
  const finished = { status: "finished", warnings: [], worker: "w", startedAt: time };
  const send = (subject: string, body: object) => coder.jetStream.publish(subject, JSON.stringify(body));
  await send(SUBJECTS.result("coder", run), {
    ...others,
    ...finished,
    result: { kind: "prepare", files: {}, problems: [] },
  });
  await send(SUBJECTS.dead("coder"), {
    id: "l",
    subject: "s",
    message: "",
    error: "e",
    deliveries: 1,
    time,
    task: others,
  });
  const manager = await (await connect("orchestrator")).connection.jetstreamManager({ checkAPI: false });
  for (const stream of ["PLANMESH_RESULTS", "PLANMESH_DEAD"]) {
    await expect.poll(async () => (await manager.streams.info(stream)).state.messages, POLLING).toBe(0);
  }
  const { events } = await client.query("events", { run });
  expect([...ofType(events, "task.finished"), ...ofType(events, "task.died")]).toEqual([]);
});

test("the orchestrator sends no reply to a subject that carries work or events", async () => {
  const { start, connect, client } = await useShippedCluster();
  await start("orchestrator");
  const { connection } = await connect("client");
  const heard = connection.subscribe(SUBJECTS.event("*", ">"), { callback: () => {} });
  connection.publish("planmesh.query.runs", "{}", { reply: SUBJECTS.event("x", "run.succeeded") });
  await connection.request("planmesh.query.runs", "{}");
  await client.query("runs", {});
  expect(heard.getReceived()).toBe(0);
});

test("there is no default password, and a service with a wrong one says so", async () => {
  const check = () => execFileSync("nats-server", ["-t", "-c", "infra/nats/nats.conf"], { stdio: "pipe" });
  expect(check).toThrow("PLANMESH_NATS_CLIENT_PASSWORD");
  const { start, backend } = await useShippedCluster();
  const NATS_URL = `nats://127.0.0.1:${backend.natsPort}`;
  await expect(Bus.connect({ environment: { NATS_URL } })).rejects.toThrow("Authorization Violation");
  await expect(start("coder", { NATS_PASSWORD: "wrong" })).rejects.toThrow("Check NATS_URL and its credentials");
});

test("with TLS, whoever trusts the certificate connects, and nobody else", async () => {
  const folder = temporaryFolder();
  const tls = writeCertificates(folder);
  const { start, submit, until, backend } = await useShippedCluster(reply, { tls });
  await Promise.all([start("orchestrator"), start("coder")]);
  await until(await submit(1), "code.written");
  await expect(start("coder", { NATS_TLS_CA: "" })).rejects.toThrow("self-signed certificate");
  await expect(start("coder", { NATS_TLS_CA: join(folder, "absent.pem") })).rejects.toThrow("absent.pem");
  const { NATS_URL } = backend.as("client");
  await expect(Bus.connect({ environment: { NATS_URL } })).rejects.toThrow("self-signed certificate");
});
