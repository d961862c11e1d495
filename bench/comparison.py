"""Runs one workload on several variants in interleaved rounds."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bench.programs import Programs, System
from bench.timing import Run, Sample, time_program, warm_memory
from bench.workloads import Workload

# The memory limit that matches a peak lies between these multiples of it. The collector aims
# halfway between the live data and 75% of the limit, so even the highest can bind.
LIMIT_RANGE = (0.9, 3.0)
BISECTIONS = 5
TIGHTENING = 0.96
TIGHTENINGS = 5


@dataclass(frozen=True)
class Variant:
    label: str
    system: System
    settings: Mapping[str, str] = field(default_factory=dict, hash=False)
    flags: tuple[str, ...] = ()
    held_to: Variant | None = None  # An earlier variant whose peak RSS this may not exceed.


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    variants: Sequence[Variant]
    rounds: int | None = None  # For the very short and the very long, in place of the usual number.
    measure: Callable[[Run], Sample] = time_program
    tools: tuple[str, ...] = ()  # What `measure` needs on PATH.


class PeakMatcher:
    """Lowers GC_MEMORY_LIMIT until a run's peak RSS is at most a baseline's."""

    def __init__(self) -> None:
        self.limit_mib: float | None = None

    def measure(self, run: Run, peak_mib: float) -> Sample:
        if self.limit_mib is None:
            sample = time_program(run)
            if sample.peak_mib <= peak_mib:
                return sample
            self.limit_mib = self._highest_limit(run, peak_mib)
        sample = self._under_limit(run, self.limit_mib)
        for _ in range(TIGHTENINGS):
            if sample.peak_mib <= peak_mib:
                break
            self.limit_mib *= TIGHTENING
            sample = self._under_limit(run, self.limit_mib)
        return sample

    def _highest_limit(self, run: Run, peak_mib: float) -> float:
        low, high = (multiple * peak_mib for multiple in LIMIT_RANGE)
        for _ in range(BISECTIONS):
            middle = math.sqrt(low * high)
            if self._under_limit(run, middle).peak_mib <= peak_mib:
                low = middle
            else:
                high = middle
        return low

    @staticmethod
    def _under_limit(run: Run, limit_mib: float) -> Sample:
        limit = f"{int(limit_mib * 1024)}K"
        sample = time_program(replace(run, settings={**run.settings, "GC_MEMORY_LIMIT": limit}))
        print(f"    GC_MEMORY_LIMIT={limit} peaks at {sample.peak_mib:.1f} MiB", file=sys.stderr)
        return sample


def compare(comparison: Comparison, programs: Programs, rounds: int) -> dict[Variant, list[Sample]]:
    workload = comparison.workload
    samples: dict[Variant, list[Sample]] = {variant: [] for variant in comparison.variants}
    matchers = {variant: PeakMatcher() for variant in comparison.variants}
    for _ in range(comparison.rounds or rounds):
        for variant in comparison.variants:
            command = programs.command(variant.system, workload.program)
            run = Run(str(programs.launcher), command, workload, variant.flags, variant.settings)
            warm_memory(max((each.peak_mib for each in samples[variant]), default=0))
            if variant.held_to is None:
                sample = comparison.measure(run)
            else:
                sample = matchers[variant].measure(run, samples[variant.held_to][-1].peak_mib)
            samples[variant].append(sample)
    return samples
