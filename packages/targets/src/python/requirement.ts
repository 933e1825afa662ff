const NAME = "[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?";
const VERSION = String.raw`(?:===?|~=|!=|[<>]=?) *\d[A-Za-z0-9.*+!]*`;
const EXTRAS = String.raw`\[ *${NAME}(?: *, *${NAME})* *\]`;
const VERSIONS = `${VERSION}(?: *, *${VERSION})*`;
const MARKER = `;[A-Za-z0-9_ .'"<>=!~()]+`;
const REQUIREMENT = new RegExp(`^(${NAME}) *(?:${EXTRAS})? *(?:${VERSIONS}|\\(${VERSIONS}\\))? *(?:${MARKER})?$`);
const ARCHIVE = /\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)$/i;
const REQUIREMENT_CHARACTERS = 200;

/** The registry's spelling of the name in a requirement; undefined for a URL, a path, an option or a mistake. */
export function nameOf(requirement: string): string | undefined {
  if (requirement.length > REQUIREMENT_CHARACTERS) return undefined;
  const name = REQUIREMENT.exec(requirement.trim())?.[1];
  return name === undefined || ARCHIVE.test(name) ? undefined : name.toLowerCase().replaceAll(/[-_.]+/g, "-");
}

export function checkRequirement(requirement: string): string[] {
  if (nameOf(requirement) !== undefined) return [];
  return [
    `${JSON.stringify(requirement)} is not a package from the registry. Write a name and, if needed, versions, such as "flask>=3".`,
  ];
}
