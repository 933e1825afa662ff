import { spawnSync } from "node:child_process";
import { defineConfig } from "vitest/config";

/** The second kills processes and fills the memory, which only a sandbox confines. */
const NEED_A_SANDBOX = ["packages/sandbox/test/bubblewrap.test.ts", "packages/verify/test/variants.test.ts"];

const probe = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"];
const unconfined = !process.env.CI && spawnSync("bwrap", probe).status !== 0;
if (unconfined) {
  console.warn(
    "bubblewrap can't start here. The tests' own code runs with no sandbox, and the tests that need one are left out.",
  );
}

export default defineConfig({
  test: {
    include: ["{packages,services}/*/test/**/*.test.ts", "test/{e2e,cluster,browser,formats}/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(unconfined ? NEED_A_SANDBOX : [])],
    env: unconfined ? { PLANMESH_SANDBOX: "none" } : {},
    testTimeout: 180_000,
    hookTimeout: 300_000,
    maxWorkers: 3,
  },
});
