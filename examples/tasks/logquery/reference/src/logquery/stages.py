"""The stages. Each takes its settings and a list of records, and gives a list."""

import re
from fractions import Fraction

from .expressions import calculate
from .measures import frequencies
from .records import NAME, parse_bare
from .times import bucket
from .values import Duration, Time, equality_key, nearest_integer, sort_key

SESSION_FIELDS = ("start", "end", "length", "events")

_NAME = re.compile(NAME)


def where(condition, records):
    return [record for record in records if condition(record) is True]


def let(assignments, records):
    records = [dict(record) for record in records]
    for record in records:
        for name, expression in assignments:
            record[name] = expression(record)
    return records


def expand(name, records):
    expanded = []
    for record in records:
        if isinstance(record.get(name), list):
            expanded.extend({**record, name: item} for item in record[name])
        else:
            expanded.append(record)
    return expanded


def fields(names, records):
    return [{name: record[name] for name in names if name in record} for record in records]


def drop(names, records):
    return [
        {name: value for name, value in record.items() if name not in names}
        for record in records
    ]


def rename(pairs, records):
    for old, new in pairs:
        records = [_rename_field(record, old, new) for record in records]
    return records


def _rename_field(record, old, new):
    if old == new or old not in record:
        return record
    return {
        new if name == old else name: value
        for name, value in record.items()
        if name != new
    }


def sort(keys, records):
    for name, descending in reversed(keys):
        records = _sort_by(records, name, descending)
    return records


def _sort_by(records, name, descending):
    present = [record for record in records if record.get(name) is not None]
    nulls = [record for record in records if record.get(name) is None]
    present.sort(key=lambda r: sort_key(r[name]), reverse=descending)
    return present + nulls


def head(limit, records):
    return records[:limit]


def tail(limit, records):
    return records[max(0, len(records) - limit) :]


def _group_key(names, record):
    return tuple([equality_key(record.get(name)) for name in names])


def _groups(names, records):
    """Return the groups by their keys, in the order of their first records."""
    if not names:
        return {(): records}
    groups = {}
    for record in records:
        groups.setdefault(_group_key(names, record), []).append(record)
    return groups


def _by_fields(names, group):
    return {name: group[0].get(name) for name in names}


def _summary(measures, group):
    return {name: measure(group) for name, measure in measures.items()}


def stats(measures, by, records):
    return [
        _by_fields(by, group) | _summary(measures, group)
        for group in _groups(by, records).values()
    ]


def annotate(measures, by, records):
    summaries = {key: _summary(measures, group) for key, group in _groups(by, records).items()}
    return [record | summaries[_group_key(by, record)] for record in records]


def top(limit, name, records):
    values = [record[name] for record in records if record.get(name) is not None]
    ranked = sorted(frequencies(values), key=lambda pair: (-pair[1], sort_key(pair[0])))
    return [
        {
            name: value,
            "count": Fraction(count),
            "percent": Fraction(nearest_integer(1000 * count, len(values)), 10),
        }
        for value, count in ranked[:limit]
    ]


def dedup(names, records):
    return [group[0] for group in _groups(names, records).values()]


def pivot(key_name, value_name, by, records):
    def column(record):
        key = record.get(key_name)
        return key if type(key) is str and _NAME.fullmatch(key) and key not in by else None

    blanks = dict.fromkeys(filter(None, map(column, records)))
    rows = []
    for group in _groups(by, records).values():
        row = _by_fields(by, group) | blanks
        for record in group:
            if name := column(record):
                row[name] = record.get(value_name)
        rows.append(row)
    return rows


def _timed(name, records):
    return [record for record in records if type(record.get(name)) is Time]


def timeline(width, name, measures, records):
    buckets = {}
    for record in _timed(name, records):
        buckets.setdefault(bucket(record[name], width).ms, []).append(record)
    if not buckets:
        return []
    return [
        {name: Time(start)} | _summary(measures, buckets.get(start, []))
        for start in range(min(buckets), max(buckets) + 1, width.ms)
    ]


def window(size, measures, by, records):
    recent, rows = {}, []
    for record in records:
        group = recent.setdefault(_group_key(by, record), [])
        group.append(record)
        if len(group) > size:
            del group[0]
        rows.append(record | _summary(measures, group))
    return rows


def delta(source, target, by, records):
    latest, rows = {}, []
    for record in records:
        key, value = _group_key(by, record), record.get(source)
        rows.append(record | {target: calculate(value, "-", latest.get(key))})
        if value is not None:
            latest[key] = value
    return rows


def _runs(times, gap):
    """Split ordered times wherever one is more than the gap after the one before."""
    runs = []
    for time in times:
        if not runs or time.ms - runs[-1][-1].ms > gap.ms:
            runs.append([])
        runs[-1].append(time)
    return runs


def sessions(gap, name, by, records):
    rows = []
    for group in _groups(by, _timed(name, records)).values():
        for run in _runs(sorted(record[name] for record in group), gap):
            values = run[0], run[-1], Duration(run[-1].ms - run[0].ms), Fraction(len(run))
            rows.append(_by_fields(by, group) | dict(zip(SESSION_FIELDS, values)))
    return sorted(rows, key=lambda row: row["start"])


def run(pipeline, records):
    for stage in pipeline:
        records = stage(records)
    return records


def parse(name, pattern, records):
    rows = []
    for record in records:
        text = record.get(name)
        holes = pattern.match(text) if type(text) is str else None
        if holes:
            record = record | {hole: parse_bare(part) for hole, part in holes.items()}
        rows.append(record)
    return rows


def append(source, records):
    return records + source()


def _with_partners(source, names, records):
    """Pair each record with the list of its partners."""
    candidates = [row for row in source() if all(row.get(name) is not None for name in names)]
    groups = _groups(names, candidates)
    return [(record, groups.get(_group_key(names, record), [])) for record in records]


def _merge(record, partner):
    return record | {name: value for name, value in partner.items() if record.get(name) is None}


def join(source, names, records):
    return [
        _merge(record, partner)
        for record, partners in _with_partners(source, names, records)
        for partner in partners
    ]


def left_join(source, names, records):
    return [
        _merge(record, partner)
        for record, partners in _with_partners(source, names, records)
        for partner in partners or [{}]
    ]


def anti_join(source, names, records):
    return [record for record, partners in _with_partners(source, names, records) if not partners]
