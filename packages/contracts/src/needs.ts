import { z } from "zod";

const MOST_VARIABLES = 100;

/** The variable in which code finds each service. */
export const SERVICE_VARIABLES = { postgres: "DATABASE_URL", redis: "REDIS_URL" } as const;

const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w{0,99}$/, "a variable's name is letters, digits and _")
  .refine((name) => !/^(PATH|HOME|TMPDIR|(PLANMESH|LD)_.*)$/.test(name), "the sandbox sets this one; leave it out");

/** What a project needs around it when it runs. */
export const Needs = z.object({
  services: z
    .array(z.enum(["postgres", "redis"], "write postgres or redis"))
    .optional()
    .describe("Started afresh for each test run. postgres sets DATABASE_URL, and redis sets REDIS_URL."),
  env: z
    .record(
      VariableName,
      z
        .string()
        .max(4_000)
        .refine((value) => !value.includes("\0"), "a value can't hold a NUL character"),
    )
    .refine((env) => Object.keys(env).length <= MOST_VARIABLES, `give at most ${MOST_VARIABLES} variables`)
    .optional()
    .describe("Variables for tests and the entry."),
  page: z
    .string()
    .regex(/^\/\S{0,500}$/, "write a path that starts with /, such as / or /app")
    .optional()
    .describe("The entry serves on 127.0.0.1:$PORT, and this path is opened in a browser."),
});
export type Needs = z.infer<typeof Needs>;

/** Only those that are set, so that a project with none keeps its fingerprints. */
export function needsOf({ services = [], env = {}, page }: Needs = {}): Needs {
  return {
    ...(services.length > 0 && { services }),
    ...(Object.keys(env).length > 0 && { env }),
    ...(page && { page }),
  };
}

/** Variables that steer a runtime or a test framework could change a verdict, so only a person may set them. */
export const PlannedNeeds = Needs.extend({
  env: Needs.shape.env.refine(
    (env = {}) =>
      !Object.keys(env).some((name) =>
        /^(NODE_(?!ENV$)|PYT(HON|EST)|VITEST|TSX_|GOFLAGS|RUST|CARGO_|(BASH_)?ENV$)/.test(name),
      ),
    "set only the program's own variables, and none of a runtime or a test framework",
  ),
  page: Needs.shape.page.nullable(),
});
