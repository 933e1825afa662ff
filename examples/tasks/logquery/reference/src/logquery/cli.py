"""The command line."""

import os
import sys
from functools import partial

from . import stages
from .inputs import INPUT_FORMATS, BadLine, Reader, UnreadableFile
from .output import FORMATS
from .parser import QueryError, parse_program

USAGE = (
    "usage: logquery [--strict] [--input pairs|json|csv|lines]"
    " [--output pairs|json|csv|table] QUERY [FILE...]"
)
RECURSION_LIMIT = 1_000_000  # Room for deeply nested expressions.


class UsageError(Exception):
    pass


def parse_arguments(arguments):
    """Return (strict, input format or None, output, query, paths)."""
    strict = False
    input_format = None
    output = "pairs"
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--strict":
            strict = True
        elif argument == "--input":
            input_format = next(remaining, None)
            if input_format not in INPUT_FORMATS:
                raise UsageError(f"--input takes one of {', '.join(INPUT_FORMATS)}")
        elif argument == "--output":
            output = next(remaining, None)
            if output not in FORMATS:
                raise UsageError(f"--output takes one of {', '.join(FORMATS)}")
        elif argument.startswith("--"):
            raise UsageError(f"unknown option {argument}")
        else:
            # The query is UTF-8 whatever the locale is.
            query = os.fsencode(argument).decode("utf-8", "surrogateescape")
            return strict, input_format, output, query, list(remaining)
    raise UsageError("no query")


def read_input(reader, paths, input_format):
    if not paths:
        return reader.read_stream(sys.stdin.buffer, "-", input_format or "pairs")
    return [record for path in paths for record in reader.read_file(path, input_format)]


def read_source(reader, path):
    # A name in the query is UTF-8, which the locale may not be.
    return reader.read_file(os.fsdecode(path.encode("utf-8", "surrogateescape")))


def write_lines(stream, lines):
    for line in lines:
        stream.buffer.write(line.encode("utf-8", "surrogateescape") + b"\n")
    stream.buffer.flush()


def fail(status, *messages):
    write_lines(sys.stderr, map(str, messages))
    return status


def main(arguments):
    sys.setrecursionlimit(RECURSION_LIMIT)
    try:
        strict, input_format, output, query, paths = parse_arguments(arguments)
        reader = Reader(strict)
        pipeline = parse_program(query, partial(read_source, reader))
        records = stages.run(pipeline, read_input(reader, paths, input_format))
    except (UsageError, UnreadableFile) as error:
        return fail(2, error, USAGE)
    except QueryError as error:
        return fail(3, error)
    except BadLine as error:
        return fail(1, error)
    write_lines(sys.stdout, FORMATS[output](records))
    if reader.skipped:
        write_lines(sys.stderr, [f"skipped {reader.skipped} bad lines"])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
