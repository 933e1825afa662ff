"""What is installed in the toolchain, read from its metadata."""

import glob
import os
import re
import sys
from functools import cache
from importlib import metadata

(SITE_PACKAGES,) = glob.glob(
    glob.escape(os.path.dirname(os.path.dirname(sys.executable))) + "/lib/python*/site-packages"
)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@cache
def installed() -> dict[str, metadata.Distribution]:
    return {canonical(found.name): found for found in metadata.distributions(path=[SITE_PACKAGES])}


@cache
def modules_of(name: str) -> frozenset[str]:
    paths = (line.partition(",")[0] for line in (installed()[name].read_text("RECORD") or "").splitlines())
    tops = (re.split(r"[/.]", path)[0] for path in paths if path.endswith((".py", ".so")))
    return frozenset(top for top in tops if top.isidentifier())


@cache
def closure(requirements: tuple[str, ...]) -> list[str]:
    """These packages, then those that they need."""
    sys.path.insert(1, SITE_PACKAGES)
    from packaging.requirements import Requirement

    waiting, seen = [Requirement(text) for text in requirements], {}
    for requirement in waiting:
        name = canonical(requirement.name)
        for extra in ("", *sorted(requirement.extras)):
            if name in installed() and (name, extra) not in seen:
                seen[name, extra] = name
                needs = map(Requirement, installed()[name].requires or [])
                waiting += (need for need in needs if not need.marker or need.marker.evaluate({"extra": extra}))
    return list(dict.fromkeys(seen.values()))


def provider(module: str, names: list[str]) -> str | None:
    return next((name for name in names if module in modules_of(name)), None)
