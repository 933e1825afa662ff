"""Puts a failure into the few lines that a repair needs."""

import linecache
import os
import subprocess
import sys
import traceback

ROOT = os.getcwd() + os.sep
SHOWN_FRAMES = 4
LINE_CHARACTERS = 300
WRAPPERS = ("CollectError", "ConftestImportFailure", "PytestUnhandledThreadExceptionWarning")
HIDDEN_PACKAGES = ("_pytest/", "pluggy/")


def clip(text: str, lines: int) -> list[str]:
    kept = [line for line in text.splitlines() if line.strip() and "Use -v" not in line and "use '-v" not in line]
    return [line[:LINE_CHARACTERS] for line in (kept[:lines] if lines > 0 else kept[lines:])]


def place(filename: str, line: int, function: str) -> str | None:
    if filename.startswith(ROOT):
        return f"{filename.removeprefix(ROOT)}:{line}: {linecache.getline(filename, line).strip()[:LINE_CHARACTERS]}"
    _, found, inside = filename.rpartition("/site-packages/")
    return f"{inside}: in {function}" if found and not inside.startswith(HIDDEN_PACKAGES) else None


def cause_of(error: BaseException) -> BaseException:
    """The error without pytest's wrapping."""
    while type(error).__name__ in WRAPPERS and error.__cause__:
        error = error.__cause__
    return error


def describe(error: BaseException, printed: str = "") -> str:
    error = cause_of(error)
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [pair for pair in frames if pair[0].f_code.co_filename.startswith(ROOT)]
    shown = own[:1] + own[1:][1 - SHOWN_FRAMES :] + [pair for pair in frames[-1:] if pair not in own]
    places = (place(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in shown)
    lines = list(dict.fromkeys(filter(None, places)))
    if type(error).__name__ == "FixtureLookupError":
        lines.append(f"there is no fixture named '{error.argname}'")
    else:
        lines += clip("".join(traceback.format_exception_only(error)), 8)
    for inner in error.exceptions[:1] if type(error).__name__ == "ExceptionGroup" else []:
        lines.append(describe(inner))
    values = [error, *(value for frame, _ in own for value in list(frame.f_locals.values()))]
    for value in values:
        if isinstance(value, subprocess.CompletedProcess | subprocess.CalledProcessError) and value.stderr:
            printed = value.stderr.decode(errors="replace") if isinstance(value.stderr, bytes) else value.stderr
    if printed.strip():
        lines += ["standard error:", *clip(printed, -6)]
    return "\n".join(lines).replace(ROOT, "").replace(sys.executable, "python").replace(sys.prefix + os.sep, "")
