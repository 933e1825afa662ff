const COMMENT = /^(?:\{?\/\*+|\/\/+|#+|<!--|--)/;
const DOTS = /\.\.\.|…/;
const CODE =
  "(?:file|code|module|class(?:es)?|functions?|methods?|tests?|test cases|imports|implementations?|definitions|logic|contents?)";
const KEPT = "(?:unchanged|the same|same as before|as before|as is|omitted|here|goes here|for brevity)";
const OTHERS = `(?:the )?(?:(?:rest|remainder)(?: of)?(?: the| your)?(?: ${CODE})?|everything else|(?:all )?(?:other|existing|previous|remaining|original) ${CODE})`;
const SAYS_KEPT = new RegExp(
  `^(?:${OTHERS}(?: (?:is|are|remains?|stays?))? ${KEPT}(?: ${KEPT})?|(?:${CODE} )?omitted for brevity)$`,
);
const NAMES_OTHERS = new RegExp(`^(?:${OTHERS}|${KEPT})$`);
const NAMES_REST = new RegExp(`^(?:the )?rest of (?:the |your )?${CODE}$`);

/** The first new line that stands for left-out code. A comment must say only that, so that real ones pass. */
export function findElision(text: string, existing: string | undefined): string | undefined {
  const known = new Set(existing?.split("\n").map((line) => line.trim()));
  return text
    .split("\n")
    .map((line) => line.trim())
    .find((line) => line.length < 120 && !known.has(line) && isElision(line));
}

function isElision(line: string): boolean {
  if (/^(…|\.\.\.) ?the whole file ?(…|\.\.\.)$/.test(line)) return true;
  if (!COMMENT.test(line) && !/^[[(]?(…|\.\.\.\s)/.test(line)) return false;
  const words =
    line
      .toLowerCase()
      .match(/[a-z]+/g)
      ?.join(" ") ?? "";
  return SAYS_KEPT.test(words) || NAMES_REST.test(words) || (DOTS.test(line) && NAMES_OTHERS.test(words));
}
