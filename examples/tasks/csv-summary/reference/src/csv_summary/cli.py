import argparse
import csv
import re
import statistics
import sys
from decimal import ROUND_HALF_UP, Decimal


def fail(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--by", required=True)
    parser.add_argument("--value", required=True)
    parser.add_argument("--median", action="store_true")
    options = parser.parse_args()
    try:
        source = sys.stdin if options.file == "-" else open(options.file, encoding="utf-8", newline="")
    except OSError:
        return fail(2, f"cannot read {options.file}")
    header, *rows = list(csv.reader(source)) or [[]]
    for column in (options.by, options.value):
        if column not in header:
            return fail(2, f"no column {column}")
    groups: dict[str, list[Decimal]] = {}
    for number, row in enumerate(rows, 2):
        if len(row) != len(header):
            return fail(3, f"row {number} has {len(row)} fields")
        value = row[header.index(options.value)]
        if value and not re.fullmatch(r"-?\d+(\.\d+)?", value):
            return fail(3, f"row {number}: not a number")
        if value:
            groups.setdefault(row[header.index(options.by)], []).append(Decimal(value))
    figures = {"sum": sum, "mean": statistics.mean, "min": min, "max": max}
    if options.median:
        figures["median"] = statistics.median
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["group", "count", *figures])
    for name, values in sorted(groups.items()):
        cells = [figure(values).quantize(Decimal("0.01"), ROUND_HALF_UP) for figure in figures.values()]
        writer.writerow([name, len(values), *cells])
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
