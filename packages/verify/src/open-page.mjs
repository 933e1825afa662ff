// Starts a program, opens its page in Chromium, and prints { errors, screenshot } as one line of JSON.
// Arguments: the command, the page's path, and how many milliseconds the program may take to listen.
// It speaks the DevTools protocol itself, since it runs among the project's packages and may add none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const QUIET_MS = 500;
const LOAD_MS = 30_000;
/** After it has loaded, a page that polls or streams is watched for this long. */
const WATCH_MS = 5_000;
const FLAGS = [
  "--headless",
  // The browser's own sandbox can't start inside Planmesh's.
  "--no-sandbox",
  "--disable-gpu",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  "--remote-debugging-pipe",
  `--user-data-dir=${process.env.TMPDIR}/.browser`,
];

const [entry, path, startMs] = process.argv.slice(1);
const errors = new Set();
let output = "";

const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address();
await once(probe.close(), "close");
const origin = `http://127.0.0.1:${port}`;

async function finish(result) {
  const texts = [...errors].slice(0, 20).map((text) => text.replaceAll(origin, "").slice(0, 600));
  await new Promise((done) =>
    process.stdout.write(`\n${JSON.stringify({ errors: texts, output, ...result })}\n`, done),
  );
  process.exit(0);
}

async function isListening() {
  const socket = connect(port, "127.0.0.1");
  const connected = await once(socket, "connect").catch(() => undefined);
  socket.destroy();
  return connected !== undefined;
}

async function startProgram() {
  const program = spawn("sh", ["-c", entry], {
    env: { ...process.env, PORT: port },
    stdio: ["ignore", "pipe", "pipe"],
  });
  for (const stream of [program.stdout, program.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-1_200);
    });
  }
  program.on("close", (status) => errors.add(`The program ended with status ${status}, and should go on serving.`));
  while (errors.size === 0 && !(await isListening())) {
    if (performance.now() > Number(startMs)) errors.add("The program does not listen on 127.0.0.1:$PORT.");
    await sleep(50);
  }
}

function startBrowser(onEvent) {
  const browser = spawn(process.env.CHROMIUM, FLAGS, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
  const [, , log, requests, replies] = browser.stdio;
  const waiting = [];
  let [unread, logged] = ["", ""];
  log.on("data", (text) => {
    logged = (logged + text).slice(-500);
  });
  browser.on("exit", () => finish({ browserFault: logged }));
  for (const pipe of [requests, replies]) pipe.on("error", () => {});
  replies.setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const { id, result = {}, method, params } of messages.map((message) => JSON.parse(message))) {
      if (id) waiting[id - 1](result);
      else onEvent[method]?.(params);
    }
  });
  return (method, params, sessionId) =>
    new Promise((resolve) =>
      requests.write(`${JSON.stringify({ id: waiting.push(resolve), method, params, sessionId })}\0`),
    );
}

await startProgram();
if (errors.size > 0) await finish();

const pending = new Map();
let [loadedAt, activeAt] = [Infinity, 0];
function settle({ requestId }) {
  pending.delete(requestId);
  activeAt = performance.now();
}
const send = startBrowser({
  "Page.loadEventFired"() {
    loadedAt = activeAt = performance.now();
  },
  "Page.javascriptDialogOpening": () => tell("Page.handleJavaScriptDialog", { accept: false }),
  "Runtime.exceptionThrown"({ exceptionDetails: { exception, text, url = path, lineNumber } }) {
    errors.add(`Script error at ${url}:${lineNumber + 1}: ${exception?.description ?? exception?.value ?? text}`);
  },
  "Log.entryAdded"({ entry: { source, level, text } }) {
    if (level === "error" && ["security", "javascript"].includes(source)) errors.add(`The browser says: ${text}`);
  },
  "Network.requestWillBeSent"({ requestId, request: { method, url }, type }) {
    // Browsers ask for this icon unbidden.
    if (type !== "Other" || url !== `${origin}/favicon.ico`) pending.set(requestId, `${method} ${url}`);
  },
  "Network.responseReceived"({ requestId, type, response: { status } }) {
    const isSignedOut = [401, 403].includes(status) && ["XHR", "Fetch"].includes(type);
    if (status >= 400 && !isSignedOut && pending.has(requestId)) errors.add(`${pending.get(requestId)} got ${status}.`);
    if (type === "EventSource") settle({ requestId });
  },
  "Network.loadingFinished": settle,
  "Network.loadingFailed"({ requestId, errorText, canceled }) {
    const request = pending.get(requestId);
    const advice = request?.includes(origin)
      ? ""
      : " There is no network: the program must serve all that its page needs.";
    if (request && !canceled) errors.add(`${request} failed: ${errorText}.${advice}`);
    settle({ requestId });
  },
});
const { targetId } = await send("Target.createTarget", { url: "about:blank" });
const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
const tell = (method, params) => send(method, params, sessionId);
for (const domain of ["Page", "Runtime", "Network", "Log"]) await tell(`${domain}.enable`);
await tell("Emulation.setDeviceMetricsOverride", { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false });

setTimeout(() => {
  errors.add(
    `It does not finish loading. Unanswered: ${[...pending.values()].join(", ") || "nothing; a script never ends"}.`,
  );
  void finish();
}, LOAD_MS + WATCH_MS);
const { errorText } = await tell("Page.navigate", { url: origin + path });
if (errorText) {
  errors.add(`It can't be shown: ${errorText}.`);
  await finish();
}
const isQuiet = () => activeAt >= loadedAt && pending.size === 0 && performance.now() - activeAt > QUIET_MS;
while (!isQuiet() && performance.now() - loadedAt < WATCH_MS) await sleep(50);
await finish({ screenshot: (await tell("Page.captureScreenshot", { format: "png" })).data });
