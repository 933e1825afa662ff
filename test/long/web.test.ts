import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { git, read } from "../support/cli.ts";
import { REPOSITORIES, repositoryBench } from "../support/repositories.ts";
import { file } from "../support/scripted-model.ts";
import { HTML, SCRIPT, WEB_REQUEST, webCode, webReply } from "../support/web-project.ts";
import { is, workbench } from "../support/workbench.ts";

const NO_BROWSER = { PLANMESH_CHROMIUM: "/nowhere/chromium" };

test("a web app whose script has a syntax error is not verified, until its page works in a browser", async () => {
  const broken = [webCode({ script: `${SCRIPT}}` }), webCode({ html: `${HTML}<script>let = = 1</script>` })];
  const script = (call) => (is(call, "code", "app") && broken[call.round - 1]) || webReply(call);
  const { run, prompts, folder } = await workbench({ size: 1, from: "nothing", script });
  const { stdout } = await run("build", WEB_REQUEST, "--yes");

  expect(prompts("code", "app")).toHaveLength(3);
  expect(prompts("code", "app")[1]).toContain("public/app.js:6: syntax error");
  expect(prompts("diagnose", "app")[0]).toMatch(/Script error at \/:1: SyntaxError/);
  expect(prompts("plan")[0]).toMatch(/`services` are started[\s\S]*has a `page`/);
  expect(prompts("tests", "app")[0]).toMatch(/CREATE SCHEMA[\s\S]*Playwright/);
  expect(read(folder, "planmesh.yaml")).toMatch(/services:.*postgres.*STEP: "5".*page: \//s);
  expect(stdout).toMatch(/export STEP=5\s+export DATABASE_URL=.*\s+export PORT=8000/);
  const { screenshotFile } = JSON.parse((await run("report", "--json")).stdout);
  expect(stdout).toContain(screenshotFile);
  expect(readFileSync(screenshotFile).subarray(1, 4).toString()).toBe("PNG");
  expect(git(folder, "status", "--short")).toBe("");
});

test("with no browser the status is 5 and the fix is named, and a build with one finishes the checks", async () => {
  const without = await workbench({ size: 1, from: "nothing", script: webReply, environment: NO_BROWSER });
  const { stdout } = await without.expectStatus(5, "build", WEB_REQUEST, "--yes");
  expect(stdout).toMatch(/Could not be checked here\s+The page \/ was not opened.*install.* chromium/);
  expect(stdout).toMatch(/tests\/app.test.ts drive a browser, and were not run[\s\S]*0 of 1 requirement/);
  expect((await without.expectStatus(5, "check")).stdout).toMatch(/Not checked\s+The page \/ was not opened/);

  const { run } = await workbench({ size: 1, from: { copy: without.folder }, script: webReply });
  const again = await run("build");
  expect([again.calls, again.stdout]).toEqual([[], expect.stringContaining("1 of 1 requirement")]);
});

test("a web app is changed in steps, and a test in the browser shows the change", async () => {
  const step = { intent: "The button says Count", files: ["public/index.html"], tests: "tests/app.test.ts" };
  const script = (call) => {
    if (call.task === "change") return JSON.stringify({ summary: "Rename", steps: [step], retires: ["R1 a click"] });
    if (is(call, "code", "step-1")) return file("public/index.html", HTML.replace("Add", "Count"));
    return is(call, "tests", "step-1") ? webReply(call).replace('"Add"', '"Count"') : webReply(call);
  };
  // Built with no browser, which is far quicker.
  const first = await workbench({ size: 1, from: "nothing", script, environment: NO_BROWSER });
  await first.expectStatus(5, "build", WEB_REQUEST, "--yes");
  const { run, prompts } = await workbench({ size: 1, from: { copy: first.folder }, script });
  const { stdout, calls } = await run("change", "Name the button Count", "--yes");
  expect(calls).toEqual(["change", "code step-1", "review step-1", "tests step-1"]);
  expect(prompts("tests", "step-1")[0]).toContain("Playwright");
  expect(stdout).toMatch(/pass on the new:\s+tests\/app.test.ts: R1[\s\S]*screenshot.png/);
});

const SERVER = `import { createServer } from "node:http";
import { fee } from "./src/fees.js";
createServer(({ url }, response) => url === "/" ? response.end(\`<!doctype html><img src="/old.png"><script>if (\${fee(900)} === 49) fetch("/gone")</script>\`) : response.writeHead(404).end())
  .listen(process.env.PORT, "127.0.0.1");`;
const NEEDS_TEST = `import assert from "node:assert";
import { connect } from "node:net";
import test from "node:test";
test("needs", (_, done) => {
  assert.equal(process.env.TZ, "Asia/Tokyo");
  connect(new URL(process.env.REDIS_URL).port, "127.0.0.1").end("PING\\r\\n").on("data", () => done());
});`;

test("a change to any repository gets its services, and may add no error to its page", async () => {
  const { paths, code } = REPOSITORIES.node;
  const needs = "entry: node server.js\npage: /\nservices: [redis]\nenv: {TZ: Asia/Tokyo}\n";
  const { change, prompts } = await repositoryBench(
    "node",
    ({ task, round }) =>
      task === "code" && round === 1 ? file(paths.code, code("Math.min(amount / 10, 49)")) : undefined,
    { "planmesh.yaml": `version: 1\nname: tariff\n${needs}`, "server.js": SERVER, "test/needs.test.js": NEEDS_TEST },
  );
  const { status, text } = await change();
  expect(status, text).toBe(0);
  expect(prompts("code")[1]).toContain("GET /gone got 404");
  expect(prompts("tests")[0]).toContain("redis at $REDIS_URL");
  expect(text).toMatch(
    /as they were written: 2[\s\S]*screenshot.png[\s\S]*before the change too: GET \/old.png got 404/,
  );
});

const PYTHON_APP = `import os
from http.server import BaseHTTPRequestHandler, HTTPServer


class Page(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<!doctype html><h1>%d</h1>" % (6 * 7))


def main() -> None:
    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()


if __name__ == "__main__":
    main()`;
const PYTHON_TESTS = `import os, socket, subprocess, sys, time

from playwright.sync_api import expect, sync_playwright


def test_R1_shows():
    server = subprocess.Popen([sys.executable, "-m", "answer.app"], env={**os.environ, "PORT": "18124"})
    while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", 18124)):
        time.sleep(0.05)
    assert server.poll() is None
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=os.environ["CHROMIUM"]).new_page()
        page.goto("http://127.0.0.1:18124/")
        expect(page.get_by_role("heading")).to_have_text("42", timeout=2000)
    server.kill()`;

test("Python's tests drive a browser too, and what they assert there catches planted faults", async () => {
  const root = { id: "app", purpose: "Shows 42.", files: ["src/answer/app.py"], interface: "def main() -> None: ..." };
  const plan = { name: "answer", target: "python", requirements: { R1: "It shows 42." }, page: "/", root };
  const replies = {
    plan: JSON.stringify({ ...plan, entry: "python -m answer.app" }),
    code: file("src/answer/app.py", PYTHON_APP),
    tests: file("tests/test_app.py", PYTHON_TESTS),
  };
  const { run } = await workbench({ size: 1, from: "nothing", script: ({ task }) => replies[task] });
  const { stdout, calls } = await run("build", "A web page that shows 42.", "--yes");
  expect(calls).toEqual(["code app", "plan", "review app", "tests app"]);
  expect(stdout).toMatch(/The tests catch [1-9] of [\s\S]*screenshot.png/);
});
