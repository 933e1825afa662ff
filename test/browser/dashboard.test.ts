import { once } from "node:events";
import { createServer } from "node:http";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { removeTemporaryFolders } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { type Handler, type ScriptedModel, startScriptedModel } from "../support/scripted-model.ts";
import { serve, startSystem } from "../support/system.ts";
import { launchChromium } from "./browser.ts";

const TOKEN = "a-token-for-tests";
const MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b>";
const HOSTILE = `${MARKUP}\u001b[31m`;
const SHOWN = `${MARKUP}\\x1b[31m`;
const POLLING = { timeout: 150_000 };
const single = tallyProject({ size: 1 });
let model: ScriptedModel;
let system: Awaited<ReturnType<typeof startSystem>>;
let gateway: Awaited<ReturnType<typeof serve>>;
let url: string;
let browser: Browser;
let page: Page;
let script: Handler;
let complaints: string[];

async function startGateway(port = "0") {
  gateway = await serve(["gateway"], {
    NATS_URL: system.natsUrl,
    PLANMESH_GATEWAY_PORT: port,
    PLANMESH_GATEWAY_TOKEN: TOKEN,
  });
  [, url] = await gateway.printed(/"url":"([^"]+)"/);
}

const button = (name) => page.getByRole("button", { name, exact: true });
const link = (name) => page.getByRole("link", { name, exact: true });
const shown = (text, within = page) => within.getByText(text).filter({ visible: true }).first().waitFor();
const status = (word) => page.getByRole("status", { name: "Status of the run" }).getByText(word).waitFor();
const openRun = (run) => page.goto(`${url}/#token=${TOKEN}&run=${run}`);

beforeAll(async () => {
  model = await startScriptedModel((call) => script(call));
  [system, browser] = await Promise.all([
    startSystem({ ...model.environment, PLANMESH_MAX_DELIVERIES: "1" }),
    launchChromium(),
  ]);
  await startGateway();
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(POLLING.timeout);
  complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && complaints.push(message.text()),
  );
  page.on(
    "request",
    (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || complaints.push(request.url()),
  );
});

afterEach(async () => {
  await page.close();
  expect(complaints).toEqual([]);
});

afterAll(async () => {
  await Promise.all([browser?.close(), gateway?.stop()]);
  await system?.stop();
  await model?.close();
  removeTemporaryFolders();
});

test("from a requirement, through questions and a repair, to acceptance, with hostile text shown as text", async () => {
  const project = tallyProject({ size: 2 });
  const remark = (reply) => reply.replace("</file>", `# ${HOSTILE}\n</file>`);
  script = (call) => {
    if (call.task === "plan" && call.round === 1)
      return JSON.stringify({ questions: [{ question: `Which base? ${HOSTILE}`, suggestion: "Ten" }] });
    if (call.task !== "code" || call.component !== "c1") return project.reply(call);
    return remark(project.code(call, call.round === 1 ? { number: `int("${HOSTILE}")` } : {}));
  };
  await page.goto(`${url}/#token=${TOKEN}`);
  await link("New build").click();
  expect(page.url()).not.toContain(TOKEN);
  await page.getByLabel("Requirement").fill("  ");
  await button("Build").click();
  await shown("the text is empty");
  await page.getByLabel("Requirement").fill(`${REQUEST} ${HOSTILE}`);
  await page.keyboard.press("Control+Enter");

  await page.getByLabel(`Which base? ${SHOWN}`).fill("Base twelve");
  await button("Send answers").click();
  await status("succeeded");
  expect(model.calls.findLast(({ task }) => task === "plan").prompt).toContain("Base twelve");

  await button("c0: accepted").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const panel = page.getByRole("complementary", { name: "Component c1" });
  for (const text of [
    "2 of 2 tests failed",
    "own() gives the wrong number.",
    "+    return 2",
    "The review accepted it",
  ])
    await shown(text, panel);
  await shown(MARKUP, panel.locator(".output"));
  await link("Code").click();
  await page.reload();
  await shown(`# ${SHOWN}`, panel);
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });

  const views = {
    Requirements: [`${REQUEST} ${SHOWN}`, "test_R1_own"],
    Cost: ["diagnose"],
    Files: ["src/tally/c1.py"],
    Events: ["run.succeeded"],
    Timeline: ["In parallel"],
  };
  for (const [view, texts] of Object.entries(views)) {
    await link(view).click();
    for (const text of texts) await shown(text, page.locator(".view"));
    expect(await page.locator("main :is(img, b, script)").count()).toBe(0);
  }
  expect(await page.getByRole("img", { name: /^diagnose of c1: .* on the critical path/ }).count()).toBe(2);

  const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
  expect(download.suggestedFilename()).toBe("tally.tar.gz");
  await button("Accept").click();
  await button("Sign off").click();
  await status("signed off");
  expect((await system.client.query("runs", {})).runs[0]).toMatchObject({ accepted: true });
});

test("a dead letter is replayed; the result is then changed, and a regeneration cancelled", async () => {
  script = (call) =>
    call.task === "review" ? { status: 503, body: { error: { message: "Out to lunch" } } } : single.reply(call);
  const run = await system.client.submit({ graph: single.yaml });
  await openRun(run);
  await link("See the letters").click();
  await shown("Out to lunch");
  await page.getByText("The message", { exact: true }).click();
  await shown('"kind": "review"');
  const edit = { summary: "Hold seven", components: { c0: { behaviour: ["own() == 7"] } } };
  script = (call) => (call.task === "change" ? JSON.stringify(edit) : single.reply(call));
  await button("Replay").click();
  await shown("No dead letters");
  await page.goBack();
  await status("succeeded");

  await button("Change").click();
  await page.getByLabel("Feedback").fill("Make it seven.");
  await button("Plan the change").click();
  await shown("Hold seven");
  await button("Approve").click();
  await status("succeeded");
  await shown("+    return 7", page.getByRole("region", { name: "Diff" }));
  await link("Graph").click();
  await page.getByLabel("Find a component").fill("c0.py");
  await page.keyboard.press("Enter");
  await shown("+    return 7");

  script = () => new Promise(() => {});
  await button("Regenerate").click();
  await page.getByLabel("What should be different").fill("Use a constant.");
  await button("Start").click();
  await expect.poll(() => model.calls.at(-1).prompt, POLLING).toContain("Use a constant.");
  await button("Cancel").click();
  await button("Cancel the run").click();
  await status("cancelled");
  await link("Workers").click();
  await shown("slots busy");
});

test("a run that a wrong key pauses shows the fix, keeps counting its time, and has nobody writing", async () => {
  script = () => ({ status: 401, body: { error: { message: "Who are you?" } } });
  const run = await system.client.submit({ graph: single.yaml });
  await openRun(run);
  await status("paused");
  await shown("to a key that may use");
  await button("c0: paused").click();
  const panel = page.getByRole("complementary", { name: "Component c0" });
  await shown(/^paused$/, panel);
  await button("1 paused").waitFor();
  const time = page.locator(".run-head .figures > *", { hasText: "Time" });
  const earlier = await time.textContent();
  await expect.poll(() => time.textContent(), POLLING).not.toBe(earlier);

  script = () => new Promise(() => {});
  await button("Resume").click();
  await button("c0: writing").waitFor();
  await button("Cancel").click();
  await button("Cancel the run").click();
  await button("c0: stopped").waitFor();
  await shown(/^stopped$/, panel);
  await button("1 stopped").click();
  await button("c0: stopped").waitFor();
  expect(await button("1 writing").count()).toBe(0);
  const onPage = await time.locator("dd").textContent();
  await link("Runs").click();
  await page.getByRole("row", { name: run }).getByRole("cell", { name: onPage, exact: true }).waitFor();
});

test("a gateway that is killed in mid-run leaves the page with no event missing or doubled", async () => {
  const release = {};
  const held = Object.fromEntries(
    ["code", "review"].map((task) => [task, new Promise((resolve) => Object.assign(release, { [task]: resolve }))]),
  );
  script = async (call) => {
    await held[call.task];
    return single.reply(call);
  };
  const run = await system.client.submit({ graph: single.yaml, maxTokens: 1 });
  await openRun(run);
  await page.getByLabel("Token budget").fill("1000000");
  await button("Resume").click();
  await button("c0: writing").waitFor();

  gateway.child.kill("SIGKILL");
  await shown("Connection lost.");
  await shown("Reconnecting…");
  release.code();
  await expect.poll(() => model.calls.some((call) => call.run === run && call.task === "review"), POLLING).toBe(true);
  await startGateway(new URL(url).port);
  await button("c0: reviewing").waitFor();
  release.review();
  await status("succeeded");
  await page.getByText("Connection lost.").waitFor({ state: "detached" });

  const { sequence } = await system.client.query("status", { run });
  await page.setViewportSize({ width: 1000, height: 2400 });
  await link("Events").click();
  const expected = Array.from({ length: sequence }, (_, index) => String(sequence - index));
  await expect.poll(() => page.locator(".event > .number").allTextContents(), POLLING).toEqual(expected);
});

test("without the token the page asks for it and keeps its place; another origin gets nothing, even with it", async () => {
  await page.goto(`${url}/#/letters`);
  await page.getByLabel("Link or token").fill("wrong");
  await button("Open").click();
  await shown("The token is wrong");
  await page.getByLabel("Link or token").fill(`${url}/#token=${TOKEN}`);
  await button("Open").click();
  await shown("No dead letters");

  const attempt = ([address, token]) =>
    fetch(`${address}/api/runs`, { headers: { authorization: `Bearer ${token}` } }).then(
      ({ status }) => status,
      () => "blocked",
    );
  expect(await page.evaluate(attempt, [url, TOKEN])).toBe(200);
  const other = createServer((_, response) => response.end("Another site"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${other.address().port}`);
  expect(await page.evaluate(attempt, [url, TOKEN])).toBe("blocked");
  other.close();
});
