import { expect, test } from "vitest";
import { browserFix } from "../src/index.ts";
import { python, shell } from "./support.ts";

const COUNT_IN_REDIS = `import os, socket
server = socket.create_connection(("127.0.0.1", int(os.environ["REDIS_URL"].rpartition(":")[2])))
server.sendall(b"INCR runs\\r\\n")
print(server.recv(9).decode().strip())`;

export function servicesSuite(context) {
  test("each run gets a Postgres and a Redis of its own, and keeps its exit status", async () => {
    const script = `psql "$DATABASE_URL" -qtA -c "CREATE TABLE t AS SELECT 'é' AS a" -c "SELECT length(a) FROM t"; exit 3`;
    const [table, count] = [shell(script, { services: ["postgres"] }), python(COUNT_IN_REDIS, { services: ["redis"] })];
    const results = await Promise.all([table, table, count, count].map((command) => context.sandbox.run(command)));
    expect(results.map(({ exitCode, stdout, stderr }) => `${exitCode} ${stdout}${stderr}`)).toEqual([
      "3 1\n",
      "3 1\n",
      "0 :1\n",
      "0 :1\n",
    ]);
  });

  test("a browser runs", async () => {
    expect(await browserFix(context.sandbox)).toBeUndefined();
    const script = `"$CHROMIUM" --headless --no-sandbox --disable-gpu --dump-dom 'data:text/html,<script>document.write(6*7)</script>'`;
    expect((await context.sandbox.run(shell(script, { services: ["chromium"] }))).stdout).toContain("<body>42");
  });
}
