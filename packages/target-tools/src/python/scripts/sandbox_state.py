"""What a run can leave behind in a container: files, processes and sockets."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from .failure import ROOT

WRITABLE = (ROOT, "/tmp", "/dev/shm")

State = tuple[dict[str, tuple], list[str], list[int]]


def entries_below(folder: str) -> Iterator[tuple[str, tuple]]:
    for entry in list(os.scandir(folder)):
        status = entry.stat(follow_symlinks=False)
        if not entry.is_dir(follow_symlinks=False):
            yield entry.path, (status.st_ino, status.st_size, status.st_ctime_ns)
        # A mount is a read-only layer.
        elif entry.path != ROOT + ".planmesh" and not os.path.ismount(entry.path):
            yield entry.path, (status.st_mode,)
            yield from entries_below(entry.path)


def sandbox_state() -> State:
    files = dict(entry for folder in filter(os.path.isdir, WRITABLE) for entry in entries_below(folder))
    # A closed connection holds its port for a minute.
    sockets = [Path(table).read_bytes().count(b"\n") for table in sorted(glob.glob("/proc/net/tcp*"))]
    return files, sorted(filter(str.isdigit, os.listdir("/proc"))), sockets


def go_back_to(before: State) -> bool:
    """Removes new files, and says whether all is then as it was."""
    now = sandbox_state()
    new = sorted(now[0].keys() - before[0].keys(), reverse=True)
    for path in new:
        (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    return (sandbox_state() if new else now) == before
