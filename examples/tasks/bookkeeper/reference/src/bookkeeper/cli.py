"""The command line."""

import re
import sys

from . import reports
from .amounts import parse_commodity
from .journal import parse_account, parse_date, parse_journal
from .lots import parse_method
from .periods import parse_period, parse_unit
from .query import QueryError, parse_query
from .sources import InputError, read_file

USAGE = """\
usage: bookkeeper check|prices|commodities [-f FILE]
       bookkeeper accounts|print|tags [-f FILE] [--from WHEN] [--to WHEN]
                                      [--forecast] [QUERY...]
       bookkeeper register [-f FILE] [--from WHEN] [--to WHEN] [--forecast]
                           [--cost] [--value COMMODITY] [QUERY...]
       bookkeeper balance [-f FILE] [--from WHEN] [--to WHEN] [--forecast]
                          [--cost] [--value COMMODITY] [--depth N] [--empty]
                          [--tree | --by UNIT [--cumulative]] [QUERY...]
       bookkeeper budget [-f FILE] [--from WHEN] [--to WHEN] [--carry]
       bookkeeper closing [-f FILE] [--from WHEN] --to WHEN [--into ACCOUNT] [QUERY...]
       bookkeeper lots [-f FILE] [--to WHEN] [--method METHOD] [QUERY...]
       bookkeeper gains [-f FILE] [--from WHEN] [--to WHEN] [--method METHOD] [QUERY...]
       bookkeeper import [-f FILE] --csv FILE --rules FILE
METHOD is fifo, lifo or highest.
WHEN is a date or a period: 2024-03-31, 2024-W13, 2024-03, 2024-Q1 or 2024.
UNIT is week, month, quarter or year. --forecast needs --to."""

FLAGS = {"--tree", "--empty", "--cost", "--cumulative", "--forecast", "--carry"}
COMMON = {"-f", "--from", "--to"}
FORECASTING = COMMON | {"--forecast"}
VALUATION = {"--cost", "--value"}
LAYOUT = {"--depth", "--tree", "--empty", "--by", "--cumulative"}
NEEDS = {"--cumulative": "--by", "--forecast": "--to"}
REQUIRED = {"closing": ("--to",), "import": ("--csv", "--rules")}
NO_QUERY = {"check", "prices", "commodities", "budget", "import"}
COMMANDS = {
    "check": (reports.check, {"-f"}),
    "prices": (reports.prices, {"-f"}),
    "commodities": (reports.commodities, {"-f"}),
    "accounts": (reports.accounts, FORECASTING),
    "tags": (reports.tags, FORECASTING),
    "register": (reports.register, FORECASTING | VALUATION),
    "print": (reports.print_journal, FORECASTING),
    "balance": (reports.balance, FORECASTING | VALUATION | LAYOUT),
    "budget": (reports.budget, COMMON | {"--carry"}),
    "closing": (reports.closing, COMMON | {"--into"}),
    "lots": (reports.lots, {"-f", "--to", "--method"}),
    "gains": (reports.gains, COMMON | {"--method"}),
    "import": (reports.import_statement, {"-f", "--csv", "--rules"}),
}


class UsageError(Exception):
    pass


def _parse_depth(text):
    return int(text) if re.fullmatch(r"0*[1-9][0-9]*", text) else None


def _parse_start(text):
    period = parse_period(text)
    return period.first if period else parse_date(text)


def _parse_end(text):
    period = parse_period(text)
    return period.last if period else parse_date(text)


def _check_combination(command, options):
    for option, needed in NEEDS.items():
        if option in options and needed not in options:
            raise UsageError(f"{option} needs {needed}")
    if "--by" in options and "--tree" in options:
        raise UsageError("--by does not go with --tree")
    for option in REQUIRED.get(command, ()):
        if option not in options:
            raise UsageError(f"{command} needs {option}")


def _value(options, name, parse, default):
    if name not in options:
        return default
    value = parse(options[name])
    if value is None:
        raise UsageError(f"bad value for {name}: {options[name]}")
    return value


def _document(options, name, what):
    if name not in options:
        return None
    return reports.Document(_read(options[name], what), options[name])


def parse_arguments(argv):
    """Return the report, the journal's path (None for standard input) and the query."""
    if not argv:
        raise UsageError("missing command")
    command = argv[0]
    if command not in COMMANDS:
        raise UsageError(f"unknown command: {command}")
    report, allowed = COMMANDS[command]

    options, tokens = {}, []
    arguments = iter(argv[1:])
    for argument in arguments:
        if not argument.startswith("-"):
            tokens.append(argument)
        elif argument not in allowed:
            raise UsageError(f"{command} does not take {argument}")
        elif argument in FLAGS:
            options[argument] = True
        else:
            options[argument] = next(arguments, None)
            if options[argument] is None:
                raise UsageError(f"missing value for {argument}")
    if command in NO_QUERY and tokens:
        raise UsageError(f"{command} takes no query")
    _check_combination(command, options)

    query = reports.Query(
        matches=parse_query(tokens),
        start=_value(options, "--from", _parse_start, None),
        end=_value(options, "--to", _parse_end, None),
        depth=_value(options, "--depth", _parse_depth, None),
        tree="--tree" in options,
        empty="--empty" in options,
        cost="--cost" in options,
        value=_value(options, "--value", parse_commodity, None),
        by=_value(options, "--by", parse_unit, None),
        cumulative="--cumulative" in options,
        forecast="--forecast" in options,
        carry="--carry" in options,
        into=_value(options, "--into", parse_account, "equity:retained"),
        method=_value(options, "--method", parse_method, "fifo"),
        statement=_document(options, "--csv", "statement"),
        rules=_document(options, "--rules", "rules"),
    )
    if query.start and query.end and query.start > query.end:
        raise UsageError("--from is later than --to")
    return report, options.get("-f"), query


def _read(path, what):
    try:
        if path is None:
            return sys.stdin.buffer.read().decode("utf-8")
        return read_file(path)
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read the {what}: {error}") from error


def _write(stream, lines):
    text = "".join(f"{line}\n" for line in lines)
    stream.buffer.write(text.encode("utf-8", "surrogateescape"))
    stream.buffer.flush()


def main(argv):
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)  # amounts may have any number of digits
    try:
        report, path, query = parse_arguments(argv)
        journal = parse_journal(_read(path, "journal"), path)
        if query.forecast:
            journal = journal.with_forecast(query.end)
        lines = list(report(journal, query))
    except (UsageError, QueryError) as error:
        _write(sys.stderr, [f"bookkeeper: {error}", USAGE])
        return 2
    except InputError as error:
        _write(sys.stderr, [str(error)])
        return 1
    _write(sys.stdout, lines)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
