"""Type-checks modules with ty, among the installed packages."""

import os
import re
import subprocess
import sys

ERROR = re.compile(r"^(.+?:\d+):\d+: error\[([\w-]+)\] (.*)", re.MULTILINE)
MESSAGE_CHARACTERS = 300


def type_errors(paths: list[str]) -> list[str]:
    environment = os.path.dirname(os.path.dirname(sys.executable))
    version = "{}.{}".format(*sys.version_info)
    command = [os.path.join(environment, "tools", "bin", "ty"), "check", "--output-format=concise", "--color=never"]
    # Imports have a check of their own, and a native module may have no types.
    command += [f"--python={environment}", f"--python-version={version}", "--ignore=unresolved-import", "--", *paths]
    done = subprocess.run(command, capture_output=True, text=True, env={"TY_MAX_PARALLELISM": "2"})
    if done.returncode == 2:
        raise RuntimeError(f"ty could not run: {done.stderr}")
    return [f"{place}: {text[:MESSAGE_CHARACTERS]} [{rule}]" for place, rule, text in ERROR.findall(done.stdout)]
