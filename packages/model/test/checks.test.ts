import { InputError } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { checkReachable, modelSettings, requireModels } from "../src/index.ts";
import { scripted } from "./harness.ts";

test("a role's own settings win, and another's model, price and key do not reach it", () => {
  const environment = {
    OPENAI_API_KEY: "shared",
    PLANMESH_MODEL: "small",
    PLANMESH_PRICE: "1,2",
    PLANMESH_CONTEXT_TOKENS: "9000",
    PLANMESH_GRAPH_BUILDER_MODEL: "large",
    PLANMESH_GRAPH_BUILDER_BASE_URL: "http://localhost:1/v1/chat/completions?api-version=1",
  };
  expect(modelSettings(environment, "coder")).toMatchObject({ model: "small", apiKey: "shared", price: { input: 1 } });
  expect(modelSettings(environment, "graph-builder")).toMatchObject({
    model: "large",
    baseUrl: "http://localhost:1/v1",
    query: { "api-version": "1" },
    apiKey: undefined,
    price: undefined,
    contextTokens: 9000,
  });
});

test.each([
  [{}, /No model is set/],
  [{ PLANMESH_PLANNER_MODEL: "m", OPENAI_API_KEY: "k" }, /graph-builder/],
  [{ PLANMESH_MODEL: "m" }, /Set OPENAI_API_KEY/],
  [{ OPENAI_BASE_URL: "localhost:1234" }, /OPENAI_BASE_URL must be a URL/],
  [{ OPENAI_BASE_URL: "http://me:secret@localhost" }, /password/],
  [{ OPENAI_API_KEY: "secret\nmore" }, /line break/],
  [{ PLANMESH_PRICE: "$1" }, /INPUT,OUTPUT/],
  [{ PLANMESH_CODER_IDLE_SECONDS: "soon" }, /PLANMESH_CODER_IDLE_SECONDS/],
])("requireModels refuses %j", (environment, message) => {
  expect(() => requireModels(environment)).toThrow(InputError);
  expect(() => requireModels(environment)).toThrow(message);
  expect(() => requireModels(environment)).not.toThrow("secret");
});

test.each([{ PLANMESH_REPLAY: "folder" }, { PLANMESH_MODEL: "m", OPENAI_BASE_URL: "http://localhost:1/v1" }])(
  "requireModels needs no key for %j",
  (environment) => expect(() => requireModels(environment)).not.toThrow(),
);

test("checkReachable takes any answer, asks no model, and names an endpoint that is down", async () => {
  const { server } = await scripted(() => "");
  const environment = { ...server.environment, PLANMESH_CODER_BASE_URL: `${server.url}/not-found` };
  await checkReachable(environment);
  expect(server.calls).toEqual([]);
  await server.close();
  await expect(checkReachable(server.environment)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(new RegExp(`${server.url}.*ECONNREFUSED.*OPENAI_BASE_URL`)),
  });
  await checkReachable({ ...environment, PLANMESH_REPLAY: "folder" });
});
