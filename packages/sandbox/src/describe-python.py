"""Prints where the real interpreter is, or fails if it can't make environments for projects."""

import json
import os
import sys
from importlib.util import find_spec

if sys.version_info < (3, 10) or not (find_spec("venv") and find_spec("ensurepip")):
    sys.exit(1)

description = {
    "executable": os.path.realpath(sys._base_executable),
    "prefix": os.path.realpath(sys.base_prefix),
    "version": sys.version,
}
print(json.dumps(description))
