"""Runs the cases in hidden-cases.json, one test for each."""

import builtins
import importlib
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

JOB = json.loads(Path(__file__).with_name("hidden-cases.json").read_text("utf-8"))


def run_commands(commands: list[dict], folder: Path) -> None:
    deadline = time.monotonic() + JOB["caseSeconds"]
    # What follows the module in an entry is an example of its use.
    start = [sys.executable, "-m", JOB["entry"].split()[2]]
    for command in commands:
        for name, text in command["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        ended = subprocess.run(
            [*start, *command["args"]],
            input=command["input"].encode(),
            capture_output=True,
            cwd=folder,
            timeout=deadline - time.monotonic(),
        )
        output, error = (stream.decode(errors="replace") for stream in (ended.stdout, ended.stderr))
        if (ended.returncode, output) != (command["status"], command["output"]) or command["error"] not in error:
            pytest.fail(f"{command['args']} gave status {ended.returncode}, output {output!r}, error {error!r}")
        for name, text in command["leaves"].items():
            assert (folder / name).read_bytes() == text.encode()


def as_json(value: object) -> object:
    """A form in which tuples equal lists and 1.0 equals 1, as in JSON, and True is no number."""
    return json.loads(json.dumps(value), parse_int=number_of, parse_float=number_of)


def number_of(text: str) -> tuple[str, float]:
    return ("number", json.loads(text))


def run_call(case: dict) -> None:
    module = importlib.import_module(".".join(Path(JOB["module"]).with_suffix("").parts[1:]).removesuffix(".__init__"))
    function = getattr(module, case["call"])
    if "throws" in case:
        with pytest.raises(getattr(module, case["throws"], None) or getattr(builtins, case["throws"])):
            function(*case["with"])
    else:
        assert as_json(function(*case["with"])) == as_json(case["returns"])


@pytest.mark.parametrize("index", range(len(JOB["cases"])))
def test_case(index: int, tmp_path: Path) -> None:
    case = JOB["cases"][index]
    if "commands" in case:
        run_commands(case["commands"], tmp_path)
    else:
        run_call(case)
