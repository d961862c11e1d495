"""Compares builds of programs/rally.act by turns, each run on a new cluster.

The servers are the actondb beside `acton` on PATH.

Usage: PYTHONPATH=test:.deps/test python3 test/database/throughput.py ROUNDS PROGRAM...
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import database_support

WORKLOADS = [(1, 600, "send"), (8, 150, "send"), (1, 300, "call"), (8, 75, "call")]


def messages_per_second(program, pairs, messages, style):
    stock_compiler = Path(shutil.which("acton")).resolve()
    with (
        tempfile.TemporaryDirectory() as directory,
        database_support.Cluster(Path(directory), stock_compiler) as cluster,
    ):
        run = cluster.start().run(program, pairs, messages, style)
        run.wait_to_say("begin")
        begin = time.monotonic()
        run.wait_to_say("end\n")
        return pairs * messages / (time.monotonic() - begin)


def main(rounds, *programs):
    for workload in WORKLOADS:
        rates = {program: [] for program in programs}
        for _ in range(int(rounds)):
            for program in programs:
                rates[program].append(messages_per_second(program, *workload))
        for program, figures in rates.items():
            spread = f"{min(figures):.0f} to {max(figures):.0f}"
            print(*workload, program, f"{statistics.median(figures):.0f}/s ({spread})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
