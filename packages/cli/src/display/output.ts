import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Text with a style. Displays are built from these, so that no escape code is ever part of a string. */
export type Span = string | readonly [style: Style, text: string];
export type Line = string | readonly Span[];

/** Control characters, which a terminal would obey, as visible text. */
export function printable(text: string): string {
  const visible = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replaceAll(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, visible);
}

export function render(line: Line, stream: NodeJS.WriteStream): string {
  if (typeof line === "string") return printable(line);
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const spanText = (span: Span): string => {
    if (typeof span === "string") return printable(span);
    return coloured ? styleText(span[0], printable(span[1]), { validateStream: false }) : printable(span[1]);
  };
  return line.map(spanText).join("");
}

function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  if (lines.length > 0) stream.write(`${lines.map((line) => render(line, stream)).join("\n")}\n`);
}

/** Results go to standard output and progress to standard error. With `--json`, standard output holds only JSON. */
export class Output {
  /** With `--json`, a run's last event waits here until it can say where the result went. */
  lastEvent: object | undefined;

  constructor(readonly isJson: boolean) {}

  /** Text for another program, such as a patch. Only a terminal gets it with its control characters made visible. */
  verbatim(text: string): void {
    process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  }

  /** One event of a run, as a line of JSON. `waits` keeps it back until the next, or the end. */
  event(event: object | undefined, waits = false): void {
    if (this.lastEvent) this.json(this.lastEvent, 0);
    this.lastEvent = waits ? event : undefined;
    if (event && !waits) this.json(event, 0);
  }

  print(...lines: Line[]): void {
    write(this.isJson ? process.stderr : process.stdout, lines);
  }

  note(...lines: Line[]): void {
    write(process.stderr, lines);
  }

  json(value: unknown, indent = 2): void {
    process.stdout.write(`${JSON.stringify(value, null, indent)}\n`);
  }

  /** A query's answer, in the form that was asked for. */
  answer(value: unknown, lines: () => Line[]): void {
    if (this.isJson) this.json(value);
    else write(process.stdout, lines());
  }

  async flush(): Promise<void> {
    this.event(undefined);
    await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  }
}
