import { readCodeMap } from "@planmesh/code-map";
import { Component, Graph, type Manifest, Plan, ROLE_OF, TaskInput } from "@planmesh/contracts";
import { openModel } from "@planmesh/model";
import { onTestFinished } from "vitest";
import { write } from "../../../services/coder/src/index.ts";
import { diagnose } from "../../../services/debugger/src/index.ts";
import { plan, planChange } from "../../../services/planner/src/index.ts";
import { review } from "../../../services/reviewer/src/index.ts";
import { type ScriptedReply, startScriptedModel } from "../../../test/support/scripted-model.ts";
import { FileStore } from "../../bus/src/file-store.ts";
import { openGate } from "../../model/test/harness.ts";
import { modelTaskContext } from "../src/index.ts";

const HANDLERS = { plan, change: planChange, code: write, tests: write, diagnose, review };

export const FEES = `def fee(amount):\n    return amount * 0.02\n\n\ndef label(amount):\n    return f"{amount} EUR"\n`;
export const FEE_TESTS = "from tariff.fees import fee\n\n\ndef test_fee():\n    assert fee(100) == 2\n";
export const FILES = { "tariff/fees.py": FEES, "test/test_fees.py": FEE_TESTS, "README.md": "# Tariff\n" };
export const CAPPED = FEES.replace("amount * 0.02", "min(amount * 0.02, SECRET_CEILING)");
export const STEP = { intent: "No fee is above 50", files: ["tariff/fees.py"], tests: ["test/test_fees.py"] };
export const ACCEPT = '{"verdict": "accept"}';

export const edit = (path: string, from: string, to: string) =>
  `<edit path="${path}">\n<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE\n</edit>\n`;

type Files = Record<string, string | Uint8Array>;

/** The roles' handlers and a scripted model, with a run's files and journal held in memory. */
export async function roles({
  files = FILES as Files,
  text = "Cap the fee at 50",
  steps = [STEP] as object[],
  settings = {},
} = {}) {
  const chunks = new Map();
  const asked = [];
  const request = async (name, data) => {
    if (name === "putChunks") for (const chunk of data.chunks) chunks.set(`${chunk.hash} ${chunk.index}`, chunk);
    if (name === "getChunks") return { chunks: data.wanted.map(({ hash, index }) => chunks.get(`${hash} ${index}`)) };
    if (name !== "lookUp") return {};
    const isNew = !asked.some(({ key }) => key === data.key);
    asked.push(data);
    return isNew
      ? { answer: "wait" }
      : { answer: "stored", output: await store(`did ${JSON.stringify(data.request)}`) };
  };
  const bus = { request, files: new FileStore({ request } as never) };
  const put = (contents: Files): Promise<Manifest> => bus.files.write("run", new Map(Object.entries(contents)));
  const store = async (content) =>
    (await put({ it: typeof content === "string" ? content : JSON.stringify(content) })).it;

  let script: ScriptedReply[] = [];
  const server = await startScriptedModel(() => script.shift() ?? { status: 400 });
  const model = openModel({ ...server.environment, ...settings }, "coder");
  onTestFinished(async () => void (await Promise.all([model.close(), server.close()])));

  const manifest = await put(files);
  const read = (paths) => bus.files.readAll("run", Object.fromEntries(paths.map((path) => [path, manifest[path]])));
  const repository = {
    base: await store(manifest),
    map: await store(await readCodeMap({ manifest, read })),
    ecosystem: "python",
    commands: { test: "pytest" },
    history: ["fees: round down"],
  };
  const named = steps.map((step, index) => ({ ...step, id: `step-${index + 1}` }));
  const blank = { version: 1, name: "tariff", target: "python", root: "step-1" };
  const usual = {
    ...{ repository, text, request: text, mayAsk: false, answers: [], taken: [], dependencies: [], stronger: false },
    ...{ current: {}, inputs: {}, code: {}, tests: {}, acceptance: {} },
    ...{ reasons: [], keep: [], warnings: [], docs: "", failure: "" },
    plan: await store(Plan.parse(blank)),
    component: { ...Component.parse({ files: ["tariff/fees.py"] }), id: "step-1" },
    change: { summary: "Cap", steps: named, repository, text, answers: [] },
  };

  /** Does one task. `work` is laid over the snapshot in what it sees; a `journal` that is given again redelivers it. */
  async function perform(kind, replies: ScriptedReply[], { work = {}, journal = openGate(), ...fields } = {}) {
    script = [...replies];
    const before = server.calls.length;
    const sees = { base: repository.base, overlay: await put(work) };
    const input = TaskInput.parse({
      ...usual,
      kind,
      sees,
      ...(ROLE_OF[kind] === "planner" ? { component: undefined } : { earlier: [] }),
      ...fields,
    });
    const signal = new AbortController().signal;
    const key = { run: "run", task: kind, revision: 0, round: 1 };
    const conversation = model.converse({ key, gate: journal.gate, signal });
    const context = { task: { run: "run", task: "t1", attempt: 1 }, bus, signal, warn() {}, onLookedUp() {} };
    const result = await HANDLERS[kind](input, await modelTaskContext(context as never, model, conversation));
    const calls = server.calls.slice(before);
    return {
      result,
      calls,
      prompt: calls[0]?.prompt,
      told: calls.slice(1).map((it) => it.body.messages.at(-1).content),
    };
  }

  /** The fields of a task on the component `fees` of a built project. */
  async function built(planFields: object = {}, contract: object = {}) {
    const fees = {
      purpose: "Fees",
      files: ["tariff/fees.py"],
      tests: "test/test_fees.py",
      covers: ["R1"],
      ...contract,
    };
    const root = { files: ["tariff/cli.py"], delegates: { fees: "Fees" } };
    const whole = {
      ...blank,
      root: "cli",
      request: "A tariff",
      requirements: { R1: "There is a fee." },
      ...planFields,
    };
    const graph = Graph.parse({ ...whole, components: { cli: root, fees } });
    return {
      change: undefined,
      graph: await store(graph),
      plan: await store(Plan.parse(whole)),
      component: { ...graph.components.fees, id: "fees" },
    };
  }

  const bytes = async (hash: string) => Buffer.from(await bus.files.read("run", hash));
  return { perform, built, put, bytes, manifest, asked, usual };
}
