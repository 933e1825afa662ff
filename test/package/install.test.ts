import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { backlogReplies, RAISE, shop, subjects } from "../support/backlogs.ts";
import { cleanEnvironment, git, removeTemporaryFolders, temporaryFolder, write } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

afterAll(removeTemporaryFolders);

const ROOT = resolve(import.meta.dirname, "../..");
const NOBODY = 65_534;
let tarball: string;

function run(cwd: string, command: string[], options = {}) {
  return promisify(execFile)(command[0], command.slice(1), { cwd, env: cleanEnvironment(), ...options });
}

beforeAll(async () => {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  await run(ROOT, ["npm", "pack", "--pack-destination", folder]);
  tarball = join(folder, readdirSync(folder)[0]);
});

async function expectWorking(folder: string, source: string, options = { env: cleanEnvironment() }) {
  write(folder, "package.json", '{"type": "module"}');
  chmodSync(join(folder, "package.json"), 0o666);
  await run(folder, ["npm", "install", source], options);
  const planmesh = join(folder, "node_modules/.bin/planmesh");
  expect((await run(folder, [planmesh, "demo"], options)).stdout).toContain("calculator is built and verified");

  const up = spawn(planmesh, ["up", "-C", "calculator", "--json"], { cwd: folder, ...options });
  const link = new URL(JSON.parse(String((await once(up.stdout, "data"))[0])).link);
  try {
    const page = await (await fetch(link)).text();
    expect((await fetch(new URL(/src="([^"]+)"/.exec(page)[1], link))).status).toBe(200);
  } finally {
    up.kill("SIGINT");
    await once(up, "close");
  }
}

/** Each demo, and then a change to a repository of the user's. */
async function expectAllUses(folder: string) {
  const planmesh = join(folder, "node_modules/.bin/planmesh");
  for (const name of readdirSync(join(ROOT, "examples/demos"))) {
    const { stdout } = await run(folder, [planmesh, "demo", name, "-C", `demo-${name}`]);
    expect(stdout, name).toMatch(/^✓ /m);
  }

  const [repository, model] = [shop(), await startScriptedModel(backlogReplies([RAISE]))];
  const env = { ...cleanEnvironment(), ...model.environment };
  await run(repository, [planmesh, "change", RAISE.text, "--yes"], { env }).finally(() => model.close());
  expect(subjects(repository)).toEqual(["Raise the rate to 20"]);
}

test.concurrent("the tarball gives the command, and the client with its types", async () => {
  const folder = temporaryFolder();
  await expectWorking(folder, tarball);
  await expectAllUses(folder);
  expect(
    (await run(folder, [process.execPath, "-e", 'import("planmesh").then((it) => console.log(typeof it.Client))']))
      .stdout,
  ).toBe("function\n");
  write(
    folder,
    "use.ts",
    'import { Client } from "planmesh";\nconst { status } = await (await Client.connect({})).query("status", { run: "r" });\nexport const wrong: number = status;\n',
  );
  const compiler = [join(ROOT, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.ts"];
  await expect(run(folder, compiler)).rejects.toMatchObject({
    stdout: expect.stringMatching(
      /^use.ts\(3,14\): error TS2322: Type 'string' is not assignable to type 'number'[^\n]*\n( .*\n)*$/,
    ),
  });
});

test.concurrent("a git URL gives the same", async () => {
  const folder = temporaryFolder();
  await expectWorking(folder, `git+file://${ROOT}#${git(ROOT, "rev-parse", "HEAD")}`);
  await expectAllUses(folder);
});

test("so does a user who is not root, with no git identity, in a path with spaces and accents", async () => {
  const home = join(temporaryFolder(), "Zoé's café");
  mkdirSync(home);
  for (const folder of [home, join(home, "..")]) chmodSync(folder, 0o777);
  const env = {
    ...cleanEnvironment(),
    HOME: home,
    XDG_CACHE_HOME: undefined,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const ownSettings = Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(npm_|GIT_(AUTHOR|COMMITTER))/i.test(name)),
  );
  await expectWorking(home, tarball, { env: ownSettings, ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) });
  expect(git(join(home, "calculator"), "-c", "safe.directory=*", "log", "--format=%an")).toBe("Planmesh");
});
