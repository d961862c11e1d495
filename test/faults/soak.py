"""Runs the soak programs under observation, and judges what was seen."""

import contextlib
import re
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import support
from telemetry_support import PATIENCE, Process, free_port, get, metric

MIB = 1 << 20
MOST_SAMPLES = 1200
SHORTEST_PERIOD = 0.05

# How far the last quarter of a run may lie above the second: a factor, and an amount on top.
TOLERANCES = {"resident": (1.1, 4 * MIB), "live": (1.1, MIB), "descriptors": (1, 4)}
# The heap finds its size within the first quarter of a run this long. A shorter one gets more room.
SETTLED_SECONDS = 120
SETTLING_BYTES = 32 * MIB
CYCLE_KINDS = {"ordinary": "full", "generational": "minor", "incremental": "concurrent"}


@dataclass
class Run:
    seconds: int
    status: int = 0
    errors: str = ""
    jobs: dict = field(default_factory=dict)  # By kind: how many started, and how many ended.
    samples: dict = field(default_factory=lambda: {name: [] for name in TOLERANCES})
    metrics: str = ""  # The last scrape.

    def metric(self, name):
        return metric(self.metrics, name)

    def cycles(self, kind):
        return int(self.metric(f'acton_gc_cycles_total{{kind="{kind}"}}'))

    def levels(self, name):
        """Typical values of the second and the last quarter. The first is for warming up."""
        values = self.samples[name]
        quarter = len(values) // 4
        # A minor collection counts old garbage as live, so only the low values of that say much.
        rank = quarter // 10 if name == "live" else quarter // 2
        return [sorted(part)[rank] for part in (values[quarter : 2 * quarter], values[-quarter:])]

    def problems(self):
        found = [f"status {self.status}"] if self.status else []
        found += [f"it printed: {self.errors[:3000]}"] if self.errors else []
        found += [] if self.jobs else ["no counts"]
        for kind, (started, ended) in self.jobs.items():
            if ended != started or not started:
                found.append(f"{ended} of {started} {kind} ended")
        if len(self.samples["live"]) < 8:
            return [*found, "too few scrapes were answered"]
        for name, (factor, amount) in TOLERANCES.items():
            early, late = self.levels(name)
            if self.seconds < SETTLED_SECONDS and name != "descriptors":
                amount += SETTLING_BYTES
            if late > early * factor + amount:
                found.append(f"{name} grew from {early:.0f} to {late:.0f}")
        return found

    def summary(self):
        jobs = ", ".join(f"{ended}/{started} {k}" for k, (started, ended) in self.jobs.items())
        cycles = ", ".join(f"{self.cycles(kind)} {kind}" for kind in CYCLE_KINDS.values())
        resident, live = ([n / MIB for n in self.levels(name)] for name in ["resident", "live"])
        return (
            f"  jobs ended: {jobs}\n"
            f"  {self.metric('acton_messages_delivered_total'):.0f} messages, "
            f"{self.metric('process_cpu_time_seconds_total'):.1f} s of CPU; collections: {cycles}\n"
            "  second quarter -> last: resident {:.1f} -> {:.1f} MiB, live {:.1f} -> {:.1f} MiB, "
            "descriptors {:.0f} -> {:.0f}".format(*resident, *live, *self.levels("descriptors"))
        )


def sample(run, pid, port):
    descriptors = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    run.metrics = get(port, "/metrics").body.decode()
    run.samples["descriptors"].append(descriptors)
    run.samples["resident"].append(run.metric("process_memory_usage_bytes"))
    run.samples["live"].append(run.metric("acton_gc_heap_live_bytes"))


def observe(command, seconds, mode):
    """Scrapes a program that works for `seconds` and then prints its counts."""
    run, port = Run(seconds), free_port()
    with Process([*command, "--rts-metrics-listen", port], support.GC_MODES[mode]) as program:
        end = time.monotonic() + seconds
        while time.monotonic() < end and program.process.poll() is None:
            with contextlib.suppress(ConnectionError):  # Before its start, or after its end.
                sample(run, program.process.pid, port)
            time.sleep(max(seconds / MOST_SAMPLES, SHORTEST_PERIOD))
        try:
            run.status = program.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            run.status = "unknown: it did not exit"
        run.errors = program.text("stderr")[-3000:]
        for line in program.text("stdout").splitlines():
            if counts := re.fullmatch(r"(\w+) (\d+) (\d+)", line):
                run.jobs[counts[1]] = (int(counts[2]), int(counts[3]))
            else:
                run.errors += f"{line}\n"
    return run
