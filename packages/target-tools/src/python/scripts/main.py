"""Runs one tool. Its request is read and removed before any of the project's code can see it."""

import gc
import json
import os
import sys
from importlib import import_module

gc.disable()
with open(".planmesh/request.json", encoding="utf-8") as file:
    request = json.load(file)
os.remove(".planmesh/request.json")
answer = import_module(f"planmesh_tools.{sys.argv[1]}").main(request)
with open(".planmesh/answer.json", "w", encoding="utf-8") as file:
    json.dump(answer, file)
# A package that was imported for its documentation may have left threads running.
os._exit(0)
