import { HaltError } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { withServices } from "../../packages/sandbox/src/services.ts";
import { servicesSuite } from "../../packages/sandbox/test/services-suite.ts";
import { shell, useSandbox } from "../../packages/sandbox/test/support.ts";

const context = useSandbox("bubblewrap");
servicesSuite(context);

test("a server that does not start halts the run with the fix, and fails no test", async () => {
  const files = new Map([["bin/redis-server", Buffer.from("#!/bin/sh\necho It is damaged")]]);
  const run = withServices("bubblewrap", (command) =>
    context.sandbox.run({ ...command, services: [], files, pathPrefix: ["/workspace/bin"] }),
  );
  const error = await run(shell("true", { services: ["redis"] })).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(HaltError);
  expect(error.message).toMatch(/need redis.*It is damaged.*Install it: .*(redis|valkey)/s);
});
