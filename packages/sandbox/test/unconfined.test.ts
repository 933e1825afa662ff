import { expect, test } from "vitest";
import { commandSuite } from "./command-suite.ts";
import { markedSleep, POLLING, shell, useSandbox } from "./support.ts";

const context = useSandbox("none");
commandSuite(context);

test("the environment is cleared, and a child in the background ends with the command", async () => {
  const sleep = markedSleep();
  const { stdout } = await context.sandbox.run(shell(`${sleep.script} & echo "key=$OPENAI_API_KEY"`));
  expect(stdout).toBe("key=\n");
  await expect.poll(sleep.isRunning, POLLING).toBe(false);
});
