import { expect, test } from "vitest";
import { readSettings } from "../src/settings.ts";

test("by default it is on loopback, with a token of its own", () => {
  expect(readSettings({})).toMatchObject({
    host: "127.0.0.1",
    port: undefined,
    token: expect.stringMatching(/^.{32}$/),
  });
  expect(readSettings({}).token).not.toBe(readSettings({}).token);
});

test.each([
  ["0.0.0.0", "127.0.0.1"],
  ["::1", "[::1]"],
])("listening on %s, its link names %s", (host, localName) => {
  expect(readSettings({ PLANMESH_GATEWAY_HOST: host })).toMatchObject({ localName });
});

test.each([
  ["PLANMESH_GATEWAY_PORT", "70000"],
  ["PLANMESH_GATEWAY_TOKEN", "two words"],
  ["PLANMESH_GATEWAY_ALLOWED_HOSTS", "https://planmesh.example"],
  ["PLANMESH_GATEWAY_ALLOWED_HOSTS", "*"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(name);
});
