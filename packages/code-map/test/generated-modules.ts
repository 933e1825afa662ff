import fc from "fast-check";

/** Each piece has a public function `fN`, and may call those of the pieces that `calls` names. */
export const KINDS = ["plain", "helper", "constant", "type", "even", "counter", "registered", "library"] as const;

export interface Piece {
  kind: (typeof KINDS)[number];
  n: number;
  /** Earlier pieces. */
  calls: number[];
}

export interface Language {
  path: string;
  /** The imports, and what the pieces share. */
  opening(pieces: Piece[]): string;
  shared: string[];
  /** A piece's declarations by name. `sum` adds up its calls. Every comment has the word "note" and a number. */
  declarations(piece: Piece, sum: string): Record<string, string>;
  call(n: number): string;
  closing?(pieces: Piece[]): string;
}

const has = (pieces: Piece[], kind: string) => pieces.some((piece) => piece.kind === kind);

export const python: Language = {
  path: "whole.py",
  shared: ["ORDER", "register", "_count"],
  call: (n) => `f${n}(x)`,
  opening: () => `#!/usr/bin/env python
"""note 9000"""

import math  # note 9001
from dataclasses import dataclass
from os.path import (
    basename,  # note 9002
    dirname as folder,
)

ORDER = []
_count = 0  # note 9003


def register(function):
    ORDER.append(function.__name__)
    return function
`,
  declarations: ({ kind, n }, sum) => {
    const f = (body: string, above = "") => ({
      [`f${n}`]: `# note ${n}1\n${above}def f${n}(x):\n    # note ${n}2\n${body} + ${sum}\n`,
    });
    return {
      plain: f(`    math = [folder for folder in range(x)]\n    return len(math)`),
      helper: { [`_h${n}`]: `def _h${n}(x):  # note ${n}3\n    return x * ${n}\n`, ...f(`    return _h${n}(x)`) },
      constant: {
        [`K${n}`]: `# note ${n}3\n\nK${n} = {"a": ${n}}  # note ${n}4\n`,
        ...f(`    return int(f"{K${n}['a']}")`),
      },
      type: {
        [`T${n}`]: `@dataclass\nclass T${n}:\n    size: int\n\n    def twice(self) -> "T${n}":\n        return T${n}(self.size * 2)\n`,
        ...f(`    return T${n}(size=x).twice().size`),
      },
      even: {
        [`odd${n}`]: `def odd${n}(x):\n    return 0 if x == 0 else f${n}(x - 1)\n`,
        ...f(`    return (1 if x == 0 else odd${n}(x - 1))`),
      },
      counter: f("    global _count\n    _count += 1\n    return _count"),
      registered: f(`    return ORDER.index("f${n}")`, "@register\n"),
      library: f(`    return math.floor(x / 2) + len(${n % 2 ? "basename" : "folder"}("/a/bcd"))`),
    }[kind];
  },
};

function script(path: string, { typed = false, common = false }): Language {
  const [open, number] = [common ? "" : "export ", typed ? ": number" : ""];
  const imports = common
    ? `"use strict";\n\nconst os = require("node:os"); // note 9001\nconst { basename, dirname: folder } = require("node:path");`
    : `import * as os from "node:os"; // note 9001\nimport {\n  basename, // note 9002\n  dirname as folder,\n} from "node:path";`;
  return {
    path,
    shared: ["ORDER", "register", "count"],
    call: (n) => `f${n}(x)`,
    opening: () => `/* note 9000 */

${imports}

const ORDER${typed ? ": number[]" : ""} = [];
let count = 0; // note 9003

function register(n${number})${number} {
  return ORDER.push(n);
}
`,
    declarations: ({ kind, n }, sum) => {
      const f = (body: string) => ({
        [`f${n}`]: `/** note ${n}1 */\n${open}function f${n}(x${number})${number} {\n  // note ${n}2\n  ${body} + ${sum};\n}\n`,
      });
      const shape = typed
        ? { [`S${n}`]: `${n % 2 ? open : ""}interface S${n} {\n  size: number; // note ${n}3\n}\n` }
        : {};
      return {
        plain: f("const { length: os } = [x].map((folder) => folder);\n  return os"),
        helper: {
          [`h${n}`]: `const h${n} = (x${number}) => x * ${n}; // note ${n}3\n`,
          ...f(`return ({ h${n} }).h${n}(x)`),
        },
        constant: {
          [`K${n}`]: `// note ${n}3\n\n${open}const K${n} = { a: ${n} };\n`,
          ...f(`return Number(\`\${K${n}.a}\`)`),
        },
        type: {
          ...shape,
          [`T${n}`]: `class T${n}${typed ? ` implements S${n}` : ""} {\n  size = ${n};\n}\n`,
          ...f(`const made${typed ? `: S${n}` : ""} = new T${n}();\n  return made.size * x`),
        },
        even: {
          [`odd${n}`]: `function odd${n}(x${number})${number} {\n  return x ? f${n}(x - 1) : 0;\n}\n`,
          ...f(`return (x ? odd${n}(x - 1) : 1)`),
        },
        counter: f(n % 2 ? "return x + ++count" : "return x + count"),
        registered: { [`place${n}`]: `const place${n} = register(${n});\n`, ...f(`return x + place${n}`) },
        library: f(`return x + os.EOL.length + ${n % 2 ? "basename" : "folder"}("/a/bcd").length`),
      }[kind];
    },
    closing: (pieces) => (common ? `\nmodule.exports = { ${pieces.map(({ n }) => `f${n}`).join(", ")} };\n` : ""),
  };
}

export const typescript = script("whole.ts", { typed: true });
export const javascript = script("whole.mjs", {});
export const commonjs = script("whole.cjs", { common: true });

export const go: Language = {
  path: "whole.go",
  shared: ["order", "register", "count"],
  call: (n) => `F${n}(x)`,
  opening: (pieces) => `// note 9000
package whole

import (
\t"strconv" // note 9001
${has(pieces, "library") ? '\n\t// note 9002\n\ttext "strings"\n' : ""})

var order []string

var count int // note 9003

func register(n int) int {
\torder = append(order, strconv.Itoa(n))
\treturn len(order)
}
`,
  declarations: ({ kind, n }, sum) => {
    const f = (body: string) => ({
      [`F${n}`]: `// note ${n}1\nfunc F${n}(x int) int {\n\t// note ${n}2\n\t${body} + ${sum}\n}\n`,
    });
    return {
      plain: f("strconv := struct{ a int }{x}\n\treturn strconv.a"),
      helper: { [`h${n}`]: `func h${n}(x int) int { return x * ${n} } // note ${n}3\n`, ...f(`return h${n}(x)`) },
      constant: { [`K${n}`]: `// note ${n}3\n\nconst (\n\tK${n} = iota + ${n}\n\tL${n}\n)\n`, ...f(`return L${n}`) },
      type: {
        [`T${n}`]: `type T${n} struct{ size int }\n\n// note ${n}3\nfunc (t *T${n}) twice() int { return t.size * 2 }\n`,
        ...f(`return (&T${n}{x}).twice()`),
      },
      even: {
        [`odd${n}`]: `func odd${n}(x int) int {\n\tif x < 1 {\n\t\treturn 0\n\t}\n\treturn F${n}(x - 1)\n}\n`,
        ...f(`return odd${n}(x - 1)`),
      },
      counter: f("count++\n\treturn count"),
      registered: { [`place${n}`]: `var place${n} = register(${n})\n`, ...f(`return place${n}`) },
      library: f('text := text.Repeat("a", x)\n\treturn len(text)'),
    }[kind];
  },
};

export const rust: Language = {
  path: "whole/mod.rs",
  shared: ["COUNT", "Double"],
  call: (n) => `f${n}(x)`,
  opening: () => `//! note 9000

use std::sync::atomic::{AtomicI64, Ordering}; // note 9001

macro_rules! same {
    ($x:expr) => {
        $x
    };
}

static COUNT: AtomicI64 = AtomicI64::new(0); // note 9003

trait Double {
    fn double(self) -> i64;
}

impl Double for i64 {
    fn double(self) -> i64 {
        self * 2
    }
}
`,
  declarations: ({ kind, n }, sum) => {
    const f = (body: string) => ({
      [`f${n}`]: `/// note ${n}1\n#[inline]\npub fn f${n}(x: i64) -> i64 {\n    // note ${n}2\n    ${body} + ${sum}\n}\n`,
    });
    return {
      plain: f("same!(x)"),
      helper: {
        [`h${n}`]: `pub(super) fn h${n}(x: i64) -> i64 { x * super::BASE } // note ${n}3\n`,
        ...f(`self::h${n}(x)`),
      },
      constant: {
        [`K${n}`]: `// note ${n}3\n\n#[cfg(unix)]\nconst K${n}: i64 = ${n};\n`,
        ...f(`x + format!("{K${n}}").len() as i64`),
      },
      type: {
        [`T${n}`]: `#[derive(Clone)]\nstruct T${n} {\n    size: U${n}, // note ${n}3\n}\n\nimpl T${n} {\n    fn new(x: i64) -> Self {\n        Self { size: U${n}(x) }\n    }\n}\n`,
        [`U${n}`]: `#[derive(Clone)]\nstruct U${n}(i64);\n`,
        ...f(`T${n}::new(x).clone().size.0`),
      },
      even: {
        [`odd${n}`]: `fn odd${n}(x: i64) -> i64 {\n    if x < 1 { 0 } else { f${n}(x - 1) }\n}\n`,
        ...f(`odd${n}(x - 1)`),
      },
      counter: f("COUNT.fetch_add(x, Ordering::SeqCst)"),
      registered: f("x.double()"),
      library: f("std::cmp::max(x, 1)"),
    }[kind];
  },
};

const piecesArbitrary = fc
  .array(fc.record({ kind: fc.constantFrom(...KINDS), calls: fc.array(fc.nat(), { maxLength: 2 }) }), {
    minLength: 3,
    maxLength: 8,
  })
  .map((all) =>
    all.map(({ kind, calls }, at): Piece => ({ kind, n: at + 1, calls: at ? calls.map((it) => (it % at) + 1) : [] })),
  );

/** Modules, each with a plan: either its pieces cut into layers, as a model would, or its names thrown anywhere. */
export function generate(language: Language, count: number, seed: number) {
  const choices = fc.record({
    pieces: piecesArbitrary,
    layered: fc.boolean(),
    places: fc.array(fc.nat(2), { minLength: 30, maxLength: 30 }),
  });
  return fc.sample(choices, { numRuns: count, seed }).map(({ pieces, layered, places }) => {
    const declared = pieces.map((piece) =>
      language.declarations(piece, piece.calls.map(language.call).join(" + ") || "0"),
    );
    const body = declared.flatMap((it) => Object.values(it)).join("\n");
    const text = `${language.opening(pieces)}\n${body}${language.closing?.(pieces) ?? ""}`;
    const groups = [language.shared, ...declared.map((it) => Object.keys(it))];
    const placeOf = (group: number, at: number) =>
      layered ? Math.floor((3 * group) / (groups.length + places[0])) : places[at];
    const names = groups.flatMap((group, index) => group.map((name) => ({ name, index })));
    const parts = ["zeta", "alpha"]
      .map((id, place) => ({
        id,
        purpose: `Holds ${id}. """ */ \\`,
        file: language.path.replace(/\w+(?=\.)/, id),
        moves: names.filter(({ index }, at) => placeOf(index, at) === place).map(({ name }) => name),
      }))
      .filter(({ moves }) => moves.length > 0);
    return { text, parts, functions: pieces.map(({ n }) => language.call(n).replace("(x)", "")) };
  });
}
