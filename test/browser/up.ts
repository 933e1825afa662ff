import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { removeTemporaryFolders, startPlanmesh } from "../support/cli.ts";
import { type Handler, type ScriptedModel, startScriptedModel } from "../support/scripted-model.ts";
import { launchChromium } from "./browser.ts";

export const POLLING = { timeout: 150_000 };

/** `planmesh up` in a folder, once it has printed its link. */
export async function startUp(folder: string, environment: Record<string, string>) {
  const started = startPlanmesh(["up"], { cwd: folder, environment: { PLANMESH_GATEWAY_PORT: "0", ...environment } });
  const [link, url, token] = await started.printed(/(http:\S+)\/#token=(\S+)/);
  /** A GET, or with a body a POST. */
  async function api(path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const init = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(`${url}/api/${path}`, { headers, ...init })).json();
  }
  function stop(signal: NodeJS.Signals = "SIGINT") {
    started.child.kill(signal);
    return started.ended;
  }
  return { ...started, link, url, api, stop };
}

/** `planmesh up` for all the tests of a file. Its model answers by `script`, which each test sets. */
export function upThroughout(folder: string, settings: Record<string, string>) {
  const up = {} as Awaited<ReturnType<typeof startUp>> & { model: ScriptedModel; script: Handler };
  const start = async (more = {}) => {
    Object.assign(up, await startUp(folder, { ...up.model.environment, ...settings, ...more }));
  };
  beforeAll(async () => {
    up.model = await startScriptedModel((call) => up.script(call));
    await start();
  });
  afterAll(async () => {
    await up.stop?.();
    await up.model?.close();
  });
  return Object.assign(up, { start });
}

/** What is drawn beyond the window, or squeezed to a sliver. Code, diffs and the graph scroll by themselves. */
function unreadable() {
  const found = [...document.querySelectorAll("#root *")].filter((element) => {
    if (element.closest(".canvas, .code, .diff, .lanes, .path-lane, .axis, svg, dialog:not([open])")) return false;
    const { right, width, height } = element.getBoundingClientRect();
    if (width === 0 || !element.checkVisibility()) return false;
    const isLong = element.matches("a.clip, h1, .tests code") && element.textContent.length > 12;
    const hidesForm = element.matches(".notice") && element.scrollHeight > height + 1;
    return right > innerWidth + 1 || (isLong && width < 70) || hidesForm;
  });
  return found.slice(0, 3).map((element) => element.outerHTML.slice(0, 160));
}

/** Hands each test of a file a new page, on which no script may throw, and gives the steps of a user there. */
export function eachOnItsPage(take: (page: Page) => void) {
  let browser: Browser;
  let page: Page;
  let errors: string[];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  beforeEach(async () => {
    page = await (await browser.newContext({ viewport: { width: 1400, height: 900 } })).newPage();
    page.context().setDefaultTimeout(POLLING.timeout);
    errors = [];
    page.context().on("weberror", (error) => errors.push(error.error().message));
    take(page);
  });
  afterEach(async () => {
    await page.context().close();
    expect(errors).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    removeTemporaryFolders();
  });
  return stepsOn(() => page);
}

function stepsOn(current: () => Page) {
  return {
    button: (name: string) => current().getByRole("button", { name, exact: true }),
    link: (name: string) => current().getByRole("link", { name, exact: true }),
    shown: (text: string | RegExp, within = current()) =>
      within.getByText(text).filter({ visible: true }).first().waitFor(),
    status: (word: string) =>
      current().getByRole("status", { name: "Status of the run" }).getByText(word, { exact: true }).waitFor(),
    /** Checks the screen at three widths. With `PLANMESH_PICTURES`, a folder, it keeps a picture of each in both themes. */
    async fits(name: string) {
      const [page, folder] = [current(), process.env.PLANMESH_PICTURES];
      for (const width of [420, 900, 1400]) {
        await page.setViewportSize({ width, height: 900 });
        for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), animations: "disabled" });
        }
        expect.soft(await page.evaluate(unreadable), `${name} at ${width} px`).toEqual([]);
      }
    },
  };
}
