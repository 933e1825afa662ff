import argparse
import sys

from toolbox import dates, networks, numerals, structures, texts


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(required=True)
    number = {"type": int, "required": True}
    flag = {"action": "store_true"}
    for run, arguments in {
        texts.wrap: {"--width": number, "--justify": flag},
        texts.table: {},
        texts.rle: {"mode": {"choices": ["encode", "decode"]}},
        texts.diff: {"old": {}, "new": {}},
        numerals.roman: {},
        numerals.spell: {},
        numerals.base: {"--from": {**number, "dest": "source"}, "--to": number},
        numerals.calc: {},
        numerals.settle: {},
        structures.semver: {"--latest": flag},
        structures.ini: {},
        structures.flatten: {},
        structures.toposort: {"--levels": flag},
        networks.cidr: {},
        dates.cron: {"expression": {}, "--after": {"required": True}, "--count": {"type": int, "default": 1}},
        dates.workdays: {"--holiday": {"action": "append", "default": []}},
    }.items():
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        for name, settings in arguments.items():
            command.add_argument(name, **settings)
    return parser


def main() -> int:
    options = vars(build_parser().parse_args())
    run = options.pop("run")
    try:
        lines = list(run(**options))
    except (ValueError, ZeroDivisionError, OSError) as error:
        print(f"invalid: {error}", file=sys.stderr)
        return 3
    sys.stdout.writelines(f"{line}\n" for line in lines)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
