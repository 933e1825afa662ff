"""Lists the files that do not compile."""

from .source import Unparsable, parse


def main(request: dict) -> list[dict]:
    faults = []
    for path in request["paths"]:
        try:
            parse(path)
        except Unparsable as error:
            faults.append({"path": path, "message": str(error)})
    return faults
