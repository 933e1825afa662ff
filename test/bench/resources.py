"""Runs a command, and prints the processor time and the peak memory of all its processes, as JSON."""

import ctypes
import json
import os
import resource
import subprocess
import sys
import time

PR_SET_CHILD_SUBREAPER = 36


def read(path):
    try:
        with open(path) as file:
            return file.read()
    except OSError:
        return ""


def descendants(pid):
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return
    for thread in threads:
        for child in read(f"/proc/{pid}/task/{thread}/children").split():
            yield child
            yield from descendants(child)


def proportional_bytes(pid):
    lines = read(f"/proc/{pid}/smaps_rollup").splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))


# Orphans come to this process, so that their time is counted too.
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
command = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
peak, status = 0, None
while True:
    try:
        pid, outcome = os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        break
    if pid == command.pid:
        status = os.waitstatus_to_exitcode(outcome)
    if pid == 0:
        peak = max(peak, sum(map(proportional_bytes, descendants(os.getpid()))))
        time.sleep(0.02)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps({"status": status, "cpuMs": (used.ru_utime + used.ru_stime) * 1000, "memoryBytes": peak}))
