import { useQuery } from "@tanstack/react-query";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import typescript from "highlight.js/lib/languages/typescript";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import { createElement, memo, type ReactElement, type ReactNode } from "react";
import { call } from "../data/api.ts";
import { visible } from "../data/visible.ts";
import { counted, type DiffLine } from "../format.ts";
import { Loaded } from "./notes.tsx";

const highlighter = createLowlight({ json, python, typescript, yaml });
const HIGHLIGHTED_CHARACTERS = 40_000;
export const SHOWN_CHARACTERS = 300_000;
const SHOWN_DIFF_LINES = 3_000;

type Token = ReturnType<typeof highlighter.highlight>["children"][number];

/** Tokens become elements and never markup, so a file's text stays text. */
function toElement(token: Token): ReactNode {
  if (token.type !== "element") return token.type === "text" ? token.value : null;
  return createElement("span", { className: [token.properties.className].flat()[0] }, ...token.children.map(toElement));
}

/** Numbered lines, coloured by the ending of `path`. */
export const Code = memo(({ text, path }: { text: string; path: string }): ReactElement => {
  const shown = text.slice(0, SHOWN_CHARACTERS).replace(/\n$/, "");
  const language = path.split(".").at(-1) ?? "";
  const coloured = shown.length < HIGHLIGHTED_CHARACTERS && highlighter.registered(language);
  const tokens = coloured ? highlighter.highlight(language, shown).children.map(toElement) : [shown];
  return (
    <>
      <div className="code">
        <pre aria-hidden>{Array.from(shown.split("\n"), (_, index) => index + 1).join("\n")}</pre>
        {createElement("pre", null, ...tokens)}
      </div>
      {text.length > SHOWN_CHARACTERS && <p className="muted">Cut short. The archive has the whole file.</p>}
    </>
  );
});

export function DiffLines({ lines }: { lines: readonly DiffLine[] }): ReactElement {
  const shown = lines.slice(0, SHOWN_DIFF_LINES);
  const rows = shown.map(({ kind, text }) => createElement("span", { className: kind }, `${text}\n`));
  return (
    <>
      <pre className="diff">{createElement("code", null, ...rows)}</pre>
      {lines.length > shown.length && <p className="muted">And {counted(lines.length - shown.length, "more line")}.</p>}
    </>
  );
}

export function LineCounts({ lines }: { lines: readonly DiffLine[] }): ReactElement {
  const count = (kind: string): number => lines.filter((line) => line.kind === kind).length;
  return (
    <>
      <span className="toned good">+{count("added")}</span> <span className="toned bad">−{count("removed")}</span>
    </>
  );
}

export async function readFile(run: string, hash: string): Promise<{ text?: string; bytes: number }> {
  const response = await call(`api/runs/${run}/blobs/${hash}`);
  const content = await response.blob();
  if (!content.type.startsWith("text/")) return { bytes: content.size };
  return { text: visible(await content.slice(0, SHOWN_CHARACTERS * 4 + 4).text()), bytes: content.size };
}

export function StoredFile({ run, path, hash }: { run: string; path: string; hash: string }): ReactElement {
  const query = useQuery({ queryKey: ["file", hash], queryFn: () => readFile(run, hash), staleTime: "static" });
  return (
    <section>
      <h3 className="path">{visible(path)}</h3>
      <Loaded query={query}>
        {({ text, bytes }) =>
          text ? <Code text={text} path={path} /> : <p className="muted">{counted(bytes, "byte")}, and no text.</p>
        }
      </Loaded>
    </section>
  );
}
