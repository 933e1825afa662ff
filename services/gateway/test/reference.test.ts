import { DiagnosticSeverity, Parser } from "@asyncapi/parser";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { asyncApiDocument } from "../reference/asyncapi.ts";
import { openApiDocument } from "../reference/openapi.ts";

const render = (document) => `${JSON.stringify(document, null, 2)}\n`;
const STALE = "rewrite it with: npx vitest run services/gateway/test/reference.test.ts --update";

test("the OpenAPI document is valid and current", async () => {
  const text = render(openApiDocument());
  const validator = new Validator();
  expect(await validator.validate(JSON.parse(text))).toEqual({ valid: true });
  expect(validator.resolveRefs()).toHaveProperty(["paths", "/api/runs", "post", "responses", "default", "content"]);
  await expect(text).toMatchFileSnapshot("../../../docs/reference/openapi.json", STALE);
});

test("the AsyncAPI document is valid and current", async () => {
  const text = render(asyncApiDocument());
  const errors = async (document) =>
    (await new Parser().validate(document)).filter(({ severity }) => severity === DiagnosticSeverity.Error);
  expect(await errors(text)).toEqual([]);
  expect(await errors(JSON.stringify({ asyncapi: "3.0.0", info: {} }))).not.toEqual([]);
  await expect(text).toMatchFileSnapshot("../../../docs/reference/asyncapi.json", STALE);
});
