import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/long/*.test.ts"], testTimeout: 400_000, hookTimeout: 300_000, maxWorkers: 3 },
});
