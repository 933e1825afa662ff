"""Makes the environment import the code of whichever workspace it is later used in, and never a copy of it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

WORKSPACE = Path.cwd()


def replace_copies(packages: Path, python: Path) -> None:
    for record in list(packages.glob("*.dist-info/direct_url.json")):
        origin = json.loads(record.read_text())
        folder = Path(url2pathname(urlparse(origin["url"]).path))
        if "dir_info" in origin and not origin["dir_info"].get("editable") and folder.is_relative_to(WORKSPACE):
            elsewhere = [] if python.parent == Path(sys.executable).parent else ["--python", python]
            options = ["-q", "--no-deps", "--force-reinstall", "--use-pep517", "-e", folder]
            subprocess.run([sys.executable, "-m", "pip", *elsewhere, "install", *options], check=True)


def import_roots(packages: Path) -> list[str]:
    """The folders that editable installs have put on the path, then the usual ones."""
    roots = [Path(line) for file in packages.glob("*.pth") for line in file.read_text().splitlines()]
    for finder in packages.glob("__editable__*finder.py"):
        mapping = re.search(r"^MAPPING\b.*", finder.read_text(), re.MULTILINE)
        roots += [Path(path).parent for path in re.findall(r": '(/[^']*)'", mapping[0] if mapping else "")]
    found = [str(root.relative_to(WORKSPACE)) for root in roots if root.is_relative_to(WORKSPACE)]
    usual = ["."] if os.path.exists("src/__init__.py") else ["src", "."]
    return list(dict.fromkeys(found + usual))


for environment in [Path(sys.prefix), *(settings.parent for settings in WORKSPACE.glob("*/pyvenv.cfg"))]:
    for packages in environment.glob("lib/python*/site-packages"):
        replace_copies(packages, environment / "bin/python")
        workspace = f"os.environ.get('PLANMESH_WORKSPACE', {str(WORKSPACE)!r})"
        paths = "".join(f"os.path.normpath(os.path.join({workspace}, {root!r})), " for root in import_roots(packages))
        (packages / "planmesh-workspace.pth").write_text(f"import os, sys; sys.path += [{paths}]\n")
