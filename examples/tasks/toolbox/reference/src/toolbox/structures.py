import json
import re
import sys
from collections.abc import Iterator

from toolbox.reading import filled_lines, parts, require

NUMBER = r"0|[1-9]\d*"
IDENTIFIER = rf"(?:{NUMBER}|\d*[A-Za-z-][\dA-Za-z-]*)"
BUILD = r"(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?"
VERSION = rf"({NUMBER})\.({NUMBER})\.({NUMBER})(?:-({IDENTIFIER}(?:\.{IDENTIFIER})*))?{BUILD}"


def precedence(version: str) -> tuple[list[int], bool, list[tuple[int, int | str]]]:
    *numbers, early = parts(VERSION, version)
    identifiers = [(0, int(part)) if part.isdigit() else (1, part) for part in early.split(".")]
    return [int(number) for number in numbers], not early, identifiers


def semver(latest: bool) -> list[str]:
    versions = sorted(filled_lines(), key=precedence)
    releases = [version for version in versions if precedence(version)[1]]
    require(releases or not latest, "no release")
    return releases[-1:] if latest else versions


def ini_value(text: str) -> bool | int | str:
    if text in ("true", "false"):
        return text == "true"
    if re.fullmatch(r"-?[0-9]+", text):
        return int(text)
    return text[1:-1] if re.fullmatch(r'".*"', text) else text


def ini() -> Iterator[str]:
    top: dict = {}
    section = top
    for line in filled_lines():
        if line[0] == "[":
            section = top
            for name in parts(r"\[(.+)\]", line)[0].split("."):
                section = section.setdefault(name, {})
                require(isinstance(section, dict), line)
        elif line[0] not in ";#":
            key, value = parts(r"([^=]+?)\s*=\s*(.*)", line)
            require(key not in section, line)
            section[key] = ini_value(value)
    yield json.dumps(top, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def leaves(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, child in value.items():
            plain = key.isascii() and key.isidentifier()
            yield from leaves(f"{path}.{key}" if plain else f"{path}[{json.dumps(key, ensure_ascii=False)}]", child)
    elif isinstance(value, list) and value:
        for index, child in enumerate(value):
            yield from leaves(f"{path}[{index}]", child)
    else:
        yield f"{path} = {json.dumps(value, ensure_ascii=False)}"


def flatten() -> Iterator[str]:
    return leaves("$", json.load(sys.stdin))


def toposort(levels: bool) -> Iterator[str]:
    needs: dict[str, set[str]] = {}
    for line in filled_lines():
        name, rest = parts(r"([^\s:]+)\s*:(.*)", line)
        needs.setdefault(name, set()).update(rest.split())
        for dependency in rest.split():
            needs.setdefault(dependency, set())
    while needs:
        ready = sorted(name for name in needs if not needs[name])[: None if levels else 1]
        require(ready, "a cycle")
        yield " ".join(ready)
        needs = {name: needs[name].difference(ready) for name in needs if name not in ready}
