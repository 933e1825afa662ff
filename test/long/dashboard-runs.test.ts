import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { eachOnItsPage, upThroughout } from "../browser/up.ts";
import { planmesh, temporaryFolder } from "../support/cli.ts";
import { REQUEST, tallyProject } from "../support/projects.ts";
import { signal } from "../support/workbench.ts";

const folder = temporaryFolder({ "planmesh.config.yaml": "maxTokens: 900000\n" });
const project = tallyProject({ size: 3 });
let page: Page;
const { button, link, shown, status, fits } = eachOnItsPage((fresh) => {
  page = fresh;
});
const up = upThroughout(folder, { PLANMESH_PRICE: "scripted=2,10;chosen=2,10" });
const runs = async () => (await up.api("runs")).runs;
const panel = () => page.getByRole("complementary");
/** The build that the first test makes, for the others to go on from. */
let built: string;

/** The next such request takes effect, and its reply is lost. */
function loseReply(pattern: string) {
  return page.route(pattern, (route) => route.fetch().then(() => route.abort()), { times: 1 });
}

test("a form's refusals are in its own words, and a build or an answer has one effect however it is sent", async () => {
  const questions = (...texts) =>
    JSON.stringify({ questions: texts.map((question) => ({ question, suggestion: "Ten" })) });
  up.script = (call) => {
    if (call.task === "plan" && call.round === 1) return questions("Which base?", "How many digits?");
    if (call.task === "plan" && call.round === 2) return questions("Which separator?");
    return project.reply(call);
  };
  await page.goto(`${up.url}/#/new`);
  await page.getByLabel("Link or token").fill("wrong");
  await page.keyboard.press("Enter");
  await shown(/The token is wrong. Paste the link/);
  await fits("sign-in");
  await page.getByLabel("Link or token").fill(up.link);
  await button("Open").click();
  await button("Build").click();
  await shown(/^The text is empty/);
  await page.getByLabel("Requirement").fill(REQUEST);
  await page.getByLabel("Token budget").fill("0");
  await button("Build").click();
  await shown(/^The token budget must be a whole number above 0/);
  await fits("new-build");
  await page.getByLabel("Token budget").fill("");
  await page.getByLabel("Model").fill("chosen");
  await loseReply("**/api/runs");
  await button("Build").click();
  await shown("The gateway does not answer");
  await button("Build").dblclick();

  await page.getByLabel("Which base?").fill("Twelve");
  expect(await runs()).toMatchObject([{ limits: { maxTokens: 900_000 } }]);
  [{ run: built }] = await runs();
  await page.keyboard.press("Enter");
  await page.getByLabel("How many digits?").fill("Seven");
  await fits("questions");
  await button("Send answers").dblclick();
  await page.getByLabel("Which separator?").waitFor();
  expect(up.model.calls.at(-1).prompt).toMatch(/Twelve[\s\S]*Seven/);
  expect((await up.api(`runs/${built}/answer`, { answers: ["Twelve"], round: 1 })).error).toContain(
    "not to the latest",
  );
  expect(await page.getByLabel("Which separator?").inputValue()).toBe("");

  const review = signal();
  up.script = async (call) => {
    if (call.task === "review" && call.component === "c0") await review.given;
    const isWrong = call.task === "code" && call.component === "c1" && call.round === 1;
    return isWrong ? project.code(call, { number: 9 }) : project.reply(call);
  };
  await page.getByLabel("Which separator?").press("Control+Enter");
  await button("c0: reviewing").waitFor();
  await link("Events").click();
  const top = () => page.locator(".event > .number").first().textContent();
  const held = await top();
  review.give();
  await status("succeeded");
  await status("verified");
  expect(await top()).toBe(held);
  await fits("events");
  await page.getByRole("button", { name: /^Show \d+ newer/ }).click();
  await shown("run.succeeded");
});

test("what was repaired is marked, costs add up and sort, and every view fits a small window", async () => {
  await page.goto(`${up.link}&run=${built}`);
  await button("c1: accepted").getByRole("img", { name: "repaired" }).waitFor();
  await fits("graph");
  await button("1 repaired").click();
  await button("c2: accepted").waitFor({ state: "detached" });
  await button("c1: accepted").click();
  await shown("own() gives the wrong number.");
  await fits("history");
  await page.keyboard.press("Escape");

  await link("Cost").click();
  const table = page.getByRole("table", { name: "By component" });
  const column = async (place) =>
    (await table.locator(`tbody tr > :nth-child(${place})`).allTextContents()).map((it) =>
      Number(it.replaceAll(/[$,]/g, "")),
    );
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const descending = (numbers) => numbers.toSorted((a, b) => b - a);
  await shown("Planning", table);
  const costs = await column(6);
  const { spending } = await up.api(`runs/${built}`);
  expect(costs.pop()).toBeCloseTo(spending.costUsd, 3);
  expect(sum(costs)).toBeCloseTo(spending.costUsd, 3);
  expect(costs).toEqual(descending(costs));
  await table.getByRole("button", { name: "Out" }).click();
  const out = (await column(5)).slice(0, -1);
  expect([out, sum(out)]).toEqual([descending(out), spending.outputTokens]);
  await fits("cost");

  for (const [view, text] of Object.entries({
    Requirements: "test_R1_own",
    Timeline: "In parallel",
    Files: "request:",
    Runs: REQUEST,
    Workers: "slots busy",
  })) {
    await link(view).click();
    await shown(text);
    await fits(view.toLowerCase());
  }
});

test("a regeneration starts once, and its history is a diff against the file before", async () => {
  up.script = project.reply;
  await page.goto(`${up.link}&run=${built}`);
  await button("c2: accepted").click();
  await button("Regenerate").click();
  await fits("dialog");
  await loseReply("**/regen");
  await button("Start").click();
  await shown("The gateway does not answer");
  await button("Start").dblclick();
  await shown("Unchanged", panel());
  expect((await runs()).map(({ kind }) => kind)).toEqual(["regen", "build"]);
  await status("succeeded");
});

test("a change shows its whole plan, keeps its build's model, and has the renamed file under Code", async () => {
  const edit = {
    summary: "Hold seven",
    components: { c2: { behaviour: ["own() == 7"], files: ["src/tally/c2/__init__.py"] } },
  };
  up.script = (call) => {
    if (call.task === "change") return JSON.stringify(edit);
    return project.reply(call).replace('path="src/tally/c2.py"', 'path="src/tally/c2/__init__.py"');
  };
  await page.goto(`${up.link}&run=${built}`);
  await button("Change").click();
  await page.getByLabel("Feedback").fill("Make it seven.");
  await button("Plan the change").click();
  for (const text of ["- behaviour: own() == 3", "+ behaviour: own() == 7", /should take about [\d,]+ tokens \(\$0/])
    await shown(text);
  expect(await link("See the run before").getAttribute("href")).toBe(`#/runs/${built}`);
  expect(up.model.calls.at(-1)).toMatchObject({ task: "change", model: "chosen" });
  await fits("approval");
  await button("Approve").click();
  await status("succeeded");
  await shown("+    return 7", page.getByRole("region", { name: "Diff" }));
  await shown("test_R2_own", page.getByRole("region", { name: "Evidence" }));
  await fits("built-change");
  await page.getByRole("link", { name: "c2" }).first().click();
  await link("Code").click();
  await shown("return 7", panel());
  expect(await panel().locator(".path").allTextContents()).toEqual(["src/tally/c2/__init__.py"]);
});

test("a run that is pulled has its spending in the report", async () => {
  expect((await planmesh(["pull", built], { cwd: folder })).status).toBe(0);
  const { stdout } = await planmesh(["report", "--json"], { cwd: folder });
  expect(JSON.parse(stdout).spending).toEqual((await up.api(`runs/${built}`)).spending);

  await page.goto(up.link);
  await page.getByRole("button", { name: /^c0: \d+ lines/ }).click();
  await shown("Holds the number of part c0.", panel());
});
