import { type Call, file } from "./scripted-model.ts";

export const WEB_REQUEST = "A web page that counts clicks, and keeps the count in Postgres.";

export const SCRIPT = `const show = async (method) => {
  const { clicks } = await (await fetch("/clicks", { method })).json();
  document.querySelector("output").textContent = clicks;
};
document.querySelector("button").onclick = () => show("POST");
show("GET");`;

export const HTML =
  '<!doctype html><title>Clicks</title><button>Add</button><output></output><script src="/app.js"></script>';

const SERVER = `import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

if (process.argv[1] === import.meta.filename) {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
  await pool.query("CREATE TABLE IF NOT EXISTS clicks (size int)");
  createServer(async ({ url, method }, response) => {
    if (url === "/") return response.end(readFileSync("public/index.html"));
    if (url === "/app.js") return response.end(readFileSync("public/app.js"));
    if (url !== "/clicks") return response.writeHead(404).end();
    if (method === "POST") await pool.query("INSERT INTO clicks VALUES ($1)", [process.env.STEP]);
    response.end(JSON.stringify((await pool.query("SELECT coalesce(sum(size), 0) AS clicks FROM clicks")).rows[0]));
  }).listen(Number(process.env.PORT), "127.0.0.1");
}`;

const TESTS = `import { spawn } from "node:child_process";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";

test("R1 a click is counted, from nothing", async () => {
  const server = spawn(process.execPath, ["--import", "tsx", "src/app.ts"], { env: { ...process.env, PORT: "18123" } });
  onTestFinished(() => void server.kill());
  await expect.poll(async () => server.exitCode ?? (await fetch("http://127.0.0.1:18123/")).status, { timeout: 20_000 }).not.toBeNull();
  expect(server.exitCode).toBeNull();
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto("http://127.0.0.1:18123/");
  const count = () => page.getByRole("status").allInnerTexts();
  await expect.poll(count, { timeout: 5000 }).toEqual(["0"]);
  await page.getByRole("button", { name: "Add" }).click({ timeout: 5000 });
  await expect.poll(count, { timeout: 5000 }).toEqual(["5"]);
});`;

const PLAN = {
  name: "clicks",
  target: "typescript",
  requirements: { R1: "A click on Add raises the count by STEP." },
  packages: ["pg"],
  entry: "node --import tsx src/app.ts",
  services: ["postgres"],
  env: { STEP: "5" },
  page: "/",
  root: {
    id: "app",
    purpose: "Counts clicks on a web page.",
    files: ["src/app.ts", "public/index.html", "public/app.js"],
    interface: "export {};",
  },
};

export function webCode({ script = SCRIPT, html = HTML } = {}) {
  return [file("src/app.ts", SERVER), file("public/index.html", html), file("public/app.js", script)].join("\n");
}

/** A model's right replies for a web app of one component, with a page, an API and Postgres. */
export function webReply({ task }: Call) {
  if (task === "plan") return JSON.stringify(PLAN);
  if (task === "code") return webCode();
  if (task === "tests") return file("tests/app.test.ts", TESTS);
  if (task === "diagnose") return JSON.stringify({ blame: "code", diagnosis: "The page does not load." });
  return JSON.stringify({ verdict: "accept", findings: [] });
}
