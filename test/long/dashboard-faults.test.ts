import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { eachOnItsPage, POLLING, upThroughout } from "../browser/up.ts";
import { temporaryFolder } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";

const folder = temporaryFolder();
const [single, pair] = [tallyProject({ size: 1 }), tallyProject({ size: 2 })];
const SETTINGS = { PLANMESH_MAX_DELIVERIES: "2", PLANMESH_RETRY_MS: "50", PLANMESH_LEASE_MS: "4000" };
const DOWN = { status: 503, body: { error: { message: "Out to lunch" } } };
const never = () => new Promise<never>(() => {});
let page: Page;
const { button, link, shown, status, fits } = eachOnItsPage((fresh) => {
  page = fresh;
});
const up = upThroughout(folder, SETTINGS);

async function open(submission: object) {
  const { run } = await up.api("runs", submission);
  await page.goto(`${up.link}&run=${run}`);
  return run;
}

async function cancel() {
  await button("Cancel").click();
  await button("Cancel the run").click();
  await status("cancelled");
}

test("an outage shows at its first failure, on the run, the component, the list and the terminal", async () => {
  up.script = ({ round }) => (round === 1 ? (response) => response.destroy() : never());
  const planning = await open({ text: REQUEST });
  await shown("The plan task met a fault");
  expect(await page.getByText("The planner is reading").count()).toBe(0);
  await up.printed(new RegExp(`Run ${planning} tries a task again: \\w`));
  await cancel();

  up.script = ({ task, component, round }) => {
    if (task !== "code") return component === "c0" ? never() : DOWN;
    return component === "c0" && round > 1 ? never() : DOWN;
  };
  await open({ graph: pair.yaml });
  await button("c1: stuck").waitFor();
  await button("c0: retrying").click();
  await shown("Out to lunch", page.getByRole("complementary").locator(".problem"));
  await fits("outage");
  await link("Runs").click();
  await shown("Out to lunch", page.getByRole("table"));
  await page.getByRole("link", { name: /^Dead letters/ }).click();
  for (const task of ["code", "tests"]) await shown("c1", page.getByRole("article", { name: `${task} of c1` }));
  await fits("letters");
  await page.goBack();
  await page.goBack();
  await cancel();
});

test("a cancelled run has nobody waiting, and no pause that never was", async () => {
  up.script = (call) => (call.component === "c1" ? never() : pair.reply(call));
  const run = await open({ graph: pair.yaml });
  await shown(/waiting for c1/);
  await cancel();
  await button("c0: stopped").waitFor();
  expect(await page.getByText(/for c1/).count()).toBe(0);
  // The calls in flight are settled some seconds after the end.
  const lastEvent = async () => (await up.api(`runs/${run}/events`)).events.at(-1).type;
  await expect.poll(lastEvent, POLLING).toBe("planmesh.call.settled");
  await page.reload();
  await link("Timeline").click();
  await shown("of work in");
  expect(await page.getByText("pauses left out").count()).toBe(0);
});

test("a mistyped model and a cost budget with no price are corrected in the notice", async () => {
  const unknown = { status: 404, body: { error: { message: "The model does not exist", code: "model_not_found" } } };
  up.script = (call) => (call.model === "scripted" ? never() : unknown);
  const run = await open({ graph: single.yaml, model: "scirpted", maxCost: 2 });
  await shown("The price of scirpted is unknown");
  await fits("misconfigured");
  await page.getByLabel("Go on without this run's cost budget").check();
  await button("Resume").click();
  await shown("does not exist");
  expect(await page.getByLabel("Model").inputValue()).toBe("scirpted");
  await page.getByLabel("Model").fill("");
  await button("Resume").click();
  await expect.poll(() => up.model.calls.at(-1), POLLING).toMatchObject({ run, model: "scripted" });
  await cancel();
});

test("a search opens the exact id or requirement first, and Esc closes it and gives the focus back", async () => {
  const { graph } = tallyProject({ size: 3 });
  const text = JSON.stringify(graph).replaceAll("R1", "R42").replaceAll("R2", "R4").replaceAll('"c2"', '"billing"');
  const named = text.replace("Holds the number of part c0.", "Hands over to Billing.");
  await open({ graph: named, planOnly: true });
  const search = page.getByLabel("Find a component");
  for (const wanted of ["R4", "Billing"]) {
    await search.fill(wanted);
    await search.press("Enter");
    await page.getByRole("complementary", { name: "Component billing" }).waitFor();
    if (wanted === "Billing") await link("Contract").click();
    await page.keyboard.press("Escape");
    await page.getByRole("complementary").waitFor({ state: "detached" });
    await expect.poll(() => search.evaluate((box) => box === document.activeElement && box.value)).toBe(wanted);
  }
});

test("a failed run shows the attempt that it kept, and its download says that it is unfinished", async () => {
  let attempts = 0;
  up.script = (call) => {
    if (call.task !== "code") return single.reply(call);
    const wrong = single.code(call, { number: 41 });
    return attempts++ === 0 ? wrong : wrong.replace("print(total())", "print(99)");
  };
  await open({ graph: single.yaml });
  await status("failed");
  await button("c0: failed").click();
  await link("Code").click();
  await shown("print(total())", page.getByRole("complementary"));
  await fits("failed");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download unfinished").click()]);
  expect(download.suggestedFilename()).toBe("tally-unfinished.tar.gz");
});

test("after a restart the place, the typed text and the new token are kept, and the budget has one figure", async () => {
  // The second call is granted all that the first has left of the budget.
  let answered = 0;
  up.script = (call) => (answered++ === 0 ? single.reply(call) : never());
  const run = await open({ graph: single.yaml, maxTokens: 20_000 });
  await expect.poll(() => up.model.calls.filter((call) => call.run === run).length, POLLING).toBe(2);
  await link("New build").click();
  await page.getByLabel("Requirement").fill("Half a thought");
  await up.stop("SIGKILL");
  const port = new URL(up.url).port;
  await up.start({
    PLANMESH_GATEWAY_PORT: port,
    PLANMESH_MAX_TOKENS: "100",
  });
  await shown("This dashboard needs its token");
  const other = await page.context().newPage();
  await other.goto(up.link);
  for (const tab of [other, page]) expect(await tab.getByLabel("Requirement").inputValue()).toBe("Half a thought");
  await other.close();
  await page.goto(up.link);
  await page.waitForURL("**/#/new");
  await page.reload();
  expect(await page.getByLabel("Requirement").inputValue()).toBe("Half a thought");

  const calls = up.model.calls.length;
  await button("Build").click();
  await shown("It has used 0 of 100 tokens");
  expect(up.model.calls.slice(calls).filter(({ task }) => task === "plan")).toEqual([]);

  up.script = single.reply;
  await page.goto(`${up.url}/#/runs/${run}/cost`);
  await status("paused");
  const { spending, pause } = await up.api(`runs/${run}`);
  const used = spending.inputTokens + spending.outputTokens;
  expect(pause.message).toMatch(new RegExp(`${used} of 20000 tokens.*unknown may have taken \\d+ more`));
  await shown(
    new RegExp(`It has used ${used.toLocaleString("en")} of 20,000 tokens.*may have taken up to [\\d,]+ more`),
  );
  await shown(used.toLocaleString("en"), page.locator(".budget"));
  await fits("budget");
});
