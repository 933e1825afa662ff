import { connect } from "nats";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../browser/browser.ts";
import { backlogReplies, inMoney, newModule, shop, subjects } from "../support/backlogs.ts";
import { edit, git, planmesh, read, removeTemporaryFolders, write } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { serve, startSystem } from "../support/system.ts";

afterAll(removeTemporaryFolders);

test("a pushed project takes changes over NATS and HTTP, shows its queue, and is pulled on top of people's commits", async () => {
  const wishes = [inMoney(1), newModule(2), inMoney(3), newModule(4)];
  const model = await startScriptedModel(backlogReplies(wishes));
  const system = await startSystem(model.environment);
  const environment = { NATS_URL: system.natsUrl };
  const gateway = await serve(["gateway"], { ...environment, PLANMESH_GATEWAY_PORT: "0" });
  const { host, username, password } = new URL(system.natsUrl);
  const nats = await connect({
    servers: host,
    ...(password ? { user: username, pass: password } : { token: username || undefined }),
  });
  const browser = await launchChromium();
  onTestFinished(async () => {
    await Promise.all([browser.close(), nats.close(), gateway.stop(), model.close()]);
    await system.stop();
  });
  const [link, url, token] = await gateway.printed(/(http:\S+)\/#token=(\S+)/);
  const post = (body: object) =>
    fetch(`${url}/api/runs`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  const folder = shop();
  async function run(status: number, ...words: string[]) {
    const result = await planmesh(words, { cwd: folder, environment });
    expect(result.status, result.text).toBe(status);
    return result.text;
  }
  async function landings(count: number) {
    let landed = 0;
    for await (const { type, data } of system.client.follow("shop")) {
      if (type === "planmesh.head.moved") landed += data.landed.length;
      if (landed >= count) return;
    }
  }
  const commit = (message: string) => git(folder, "commit", "--quiet", "--all", `--message=${message}`);

  expect(await (await post({ project: "shop", text: "Add it" })).json()).toMatchObject({
    error: expect.stringContaining("planmesh push shop"),
  });
  await run(0, "push", "shop");
  const page = await browser.newPage();
  await page.goto(link);
  await page.getByRole("link", { name: /planmesh-test/ }).click();
  await page.getByText("Nothing is queued").waitFor();
  nats.publish("planmesh.requirement.submitted", JSON.stringify({ project: "shop", text: wishes[0].text, yes: true }));
  expect((await post({ project: "shop", change: { text: wishes[1].text }, yes: true })).status).toBe(200);
  await landings(2);
  await page.getByRole("row", { name: /Add plus1.*landed/ }).waitFor();

  edit(folder, "src/money.js", "// Money.", "// Money, by a person.");
  commit("Say more");
  expect(await run(2, "push", "shop")).toContain("planmesh pull shop");
  expect(await run(0, "pull", "shop")).toMatch(
    /2 commits from shop[\s\S]*not tested with these commits: src\/money.js/,
  );
  expect(subjects(folder).sort()).toEqual(["Add plus1()", "Add plus2()", "Say more"]);
  expect(read(folder, "src/money.js")).toMatch(/by a person[\s\S]*plus1/);
  git(folder, "commit", "--quiet", "--amend", "--no-edit", "--date=2001-01-01T00:00:00");
  expect(await run(0, "pull", "shop")).toContain("0 commits");

  await run(0, "push", "shop");
  await post({ project: "shop", text: wishes[2].text, yes: true });
  await landings(3);
  await post({ run: "last", project: "shop", text: wishes[3].text, yes: true });
  await landings(4);
  edit(folder, "src/money.js", "// End", "// Mine\n// End");
  commit("Add mine");
  const mine = read(folder, "src/money.js");
  const [, branch] = /git merge (\S+)\nThen pull again, for the 1 change/.exec(await run(3, "pull", "shop")) ?? [];
  expect([read(folder, "src/money.js"), subjects(folder).at(-1)]).toEqual([mine, "Add mine"]);
  expect(() => git(folder, "merge", branch)).toThrow();
  write(folder, "src/money.js", read(folder, "src/money.js").replaceAll(/^[<=>]{7}.*\n/gm, ""));
  commit("Merge it");
  expect(await run(0, "pull", "shop")).toContain("1 commit from shop");
  expect(await run(0, "diff", "last")).toContain("+export const plus4");
});
