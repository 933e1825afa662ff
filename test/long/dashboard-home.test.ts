import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { eachOnItsPage, startUp, upThroughout } from "../browser/up.ts";
import { backlogReplies, inMoney, listOf, newModule, RAISE, shop, subjects } from "../support/backlogs.ts";
import { edit, git, read, write } from "../support/cli.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const branches = Array.from({ length: 11 }, (_, index) => `  if (weight === ${index}) return "band ${index}";\n`);
const folder = shop({
  "src/postage/bands.js": `import { cents } from "../money.js";\n\nexport function band(weight) {\n${branches.join("")}  return cents(weight);\n}\n`,
});
const wishes = [inMoney(1), newModule(2), inMoney(3), newModule(4), newModule(5), newModule(6), RAISE];
const reply = backlogReplies(wishes);
let page: Page;
const { button, link, shown, status, fits } = eachOnItsPage((fresh) => {
  page = fresh;
});
const up = upThroughout(folder, { PLANMESH_PRICE: "2,10", PLANMESH_MAX_TOKENS: "800000" });
const row = (name: RegExp) => page.getByRole("row", { name });
const region = (name: string) => page.getByRole("region", { name, exact: true });

async function ask(text: string, { yes = true } = {}) {
  await page.getByLabel("What should change?").fill(text);
  await page.getByLabel("Go ahead").setChecked(yes);
  await button("Make the change").click();
}

test("the home of a repository shows its graph with its health", async () => {
  await page.goto(up.link);
  await shown("3 modules of source");
  await shown("Nothing is queued");
  await fits("home-empty");
  await button("1 too complex").click();
  await page.getByRole("button", { name: /^src\/rate.js/ }).waitFor({ state: "detached" });
  await button("src/postage/bands.js: too complex, untested").click();
  await shown("band, at line 3, has complexity 12, and the limit is 10");
  await fits("module");
  await link("src/money.js").click();
  await link("test/money.test.js").waitFor();
  expect([(await up.api("runs")).runs, git(folder, "status", "--porcelain", "--ignored")]).toEqual([[], ""]);
});

test("a backlog goes from typing to commits", async () => {
  up.script = reply;
  await page.goto(up.link);
  await ask("- [x] Done already");
  await shown("Every item of the list is ticked or empty");
  await page.route("**/folder/changes", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await ask(listOf(wishes.slice(0, 3)));
  await shown("The gateway does not answer");
  await button("Make the change").click();
  await shown("Queued 3 changes");
  await button("Deliver 3 changes").waitFor();
  await fits("home");
  const { runs } = await up.api("runs");
  expect(runs.map(({ limits }) => limits.maxTokens)).toEqual([800_000, 800_000, 800_000, undefined]);
  expect(subjects(folder)).toEqual([]);

  await button("Deliver 3 changes").dblclick();
  await shown("Made 3 commits on the branch main.");
  expect(subjects(folder).sort()).toEqual(["Add plus1()", "Add plus2()", "Add plus3()"]);
  expect([git(folder, "status", "--porcelain"), read(folder, "src/money.js")]).toEqual([
    "",
    expect.stringMatching(/plus1[\s\S]*plus3/),
  ]);
  await row(new RegExp(`${git(folder, "rev-parse", "HEAD").slice(0, 7)}.*delivered`)).waitFor();
  await page.getByRole("button", { name: /^src\/plus2.js/ }).waitFor();
});

test("a change's page leads with its request, what is unmet, its diff and its evidence, and delivers it", async () => {
  const asked = new Set<string>();
  up.script = (call) => {
    const isFirst = !asked.has(call.task) && asked.add(call.task);
    if (isFirst && call.task === "change") return "<search>rate</search>";
    if (isFirst && call.task === "code") return "<read>src/money.js</read>";
    const whole = {
      ...call,
      prompt: call.body.messages
        .slice(0, 2)
        .map(({ content }) => content)
        .join("\n\n"),
    };
    if (call.task !== "change") return reply(whole);
    return JSON.stringify({ ...JSON.parse(reply(whole)), unmet: [`Telling the customers ${MARKUP}`] });
  };
  write(folder, "notes.md", "Mine.\n");
  git(folder, "add", ".");
  git(folder, "commit", "--quiet", "--message=Take notes");
  await page.goto(up.link);
  await ask(`${RAISE.text} And then:\n\n- tell the customers\n- keep the old prices on file`, { yes: false });
  await shown("Queued 1 change.");
  await link("Approve its plan").click();
  await shown("Files: src/rate.js");
  await fits("step-approval");
  await button("Approve").click();
  await status("partly verified");

  expect(await page.locator(".review h2").allTextContents()).toEqual([
    "Request",
    "Unmet or unchecked",
    "Diff",
    "Evidence",
  ]);
  await shown("keep the old prices on file", region("Request"));
  await shown(MARKUP, region("Unmet or unchecked"));
  for (const text of ["-export const rate = () => 10;", "+export const rate = () => 20;", "test/rate.test.js"])
    await shown(text, region("Diff"));
  for (const text of [
    "1 new test failed before",
    `rate.test.js: ${RAISE.text}`,
    "4 old tests still pass",
    /\d of \d planted faults? caught/,
    "search rate",
  ])
    await shown(text, region("Evidence"));
  await button("Deliver").waitFor();
  await fits("change");
  await page.getByRole("link", { name: "step-1" }).click();
  await page.getByRole("complementary").getByText("read src/money.js").click();
  await shown("export const cents", page.getByRole("complementary"));
  await fits("look-ups");
  await page.keyboard.press("Escape");

  edit(folder, "src/rate.js", "10", "15");
  await button("Deliver").click();
  await shown("waits on a branch");
  await shown(/^git merge planmesh\//);
  await fits("blocked");
  expect(read(folder, "src/rate.js")).toContain("15");
  git(folder, "checkout", "src/rate.js");
  await button("Deliver").click();
  await shown(/^Delivered to/);
  expect([subjects(folder).slice(-2), read(folder, "src/rate.js")]).toEqual([
    ["Take notes", "Raise the rate to 20"],
    expect.stringContaining("20"),
  ]);
});

test("one change is delivered without those that landed after it, which can be discarded", async () => {
  up.script = reply;
  await page.goto(up.link);
  await ask(wishes[3].text);
  await button("Deliver 1 change").waitFor();
  await ask(wishes[4].text);
  await shown("have landed and are not delivered");
  await button("Deliver 2 changes").waitFor();
  await page.getByRole("link", { name: "Add plus4" }).click();
  await button("Deliver").click();
  await shown("Made 1 commit");
  await link("Its queue").click();
  await button("Deliver 1 change").waitFor();
  await button("Discard").click();
  await button("Discard them").click();
  await button("Deliver 1 change").waitFor({ state: "detached" });
  expect(subjects(folder).at(-1)).toBe("Add plus4()");
  expect((await up.api("folder/deliver", {})).commits).toEqual([]);
  expect((await up.api("folder/deliver", { until: "other" })).error).toContain("not among the changes");
});

test("a graph of 3,000 files draws a few hundred at most, and a search finds any", async () => {
  const modules = Array.from({ length: 3_000 }, (_, index) => [
    `src/area${index % 20}/part${index % 200}/m${index}.js`,
    `import { cents } from "../../money.js";\n\nexport const m${index} = () => cents(${index});\n`,
  ]);
  const large = await startUp(shop(Object.fromEntries(modules)), up.model.environment);
  try {
    await page.goto(large.link);
    await shown("3,002 modules of source");
    await page.getByLabel("Find a component").waitFor();
    await page.locator(".react-flow__node").first().waitFor();
    expect(await page.locator(".react-flow__node").count()).toBeLessThan(300);
    await fits("large");
    await page.getByLabel("Find a component").fill("m2999.js");
    await page.keyboard.press("Enter");
    await page.getByRole("complementary").getByRole("link", { name: "src/money.js" }).waitFor();
  } finally {
    await large.stop();
  }
});
