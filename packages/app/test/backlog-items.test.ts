import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { removeTemporaryFolders, temporaryFolder } from "../../../test/support/cli.ts";
import { listItems, readBacklog } from "../src/backlog-items.ts";

afterAll(removeTemporaryFolders);

const LIST = `# To do

- [ ] Cap the fee
  - also for refunds

  \`\`\`
  - fee(900) is 50
  \`\`\`
- [x] Done already
-

Later:

9. Round down
10. Name the currency,
    in full
`;
const ITEMS = [
  "Cap the fee\n- also for refunds\n\n```\n- fee(900) is 50\n```",
  "Round down",
  "Name the currency,\nin full",
];

test("an item is a top-level one with all that is nested in it, unless it is ticked or empty", () => {
  expect(listItems(LIST)).toEqual(ITEMS);
});

test.each(["utf8", "utf16le"] as const)(
  "a list saved as %s with a mark and CRLF has the same items",
  async (encoding) => {
    const folder = temporaryFolder({ "a.md": Buffer.from(`\uFEFF${LIST.replaceAll("\n", "\r\n")}`, encoding) });
    expect(await readBacklog(join(folder, "a.md"))).toEqual(ITEMS);
  },
);

test("a folder's files come in the order of their numbers, each text once", async () => {
  const files = { "10.md": "Ten", "9.md": "- Nine\n- too\n", "11.md": "Ten\n", ".hidden": "No", "done/1.md": "No" };
  expect(await readBacklog(temporaryFolder(files))).toEqual(["- Nine\n- too", "Ten"]);
});

test.each([
  [{ "a.md": "Only prose" }, "a.md", "has no items"],
  [{ "a.md": "- One\n".repeat(201) }, "a.md", "the limit is 200"],
  [{ "a.md": " " }, ".", "a.md can't be used: the text is empty"],
  [{}, "a.md", "is not there"],
])("a backlog that can't be used is refused with the cause (%#)", async (files, path, cause) => {
  await expect(readBacklog(join(temporaryFolder(files), path))).rejects.toThrow(cause);
});
