"""What a suite of benchmarks provides, and the variants that suites share."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

from bench.comparison import Comparison, Variant
from bench.programs import ACTON_VERSION, System
from bench.results import Results
from bench.tables import Target
from bench.workloads import Workload

CPUS = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

OURS = Variant("ours", System.ACTON)
STOCK = Variant(f"stock Acton {ACTON_VERSION}", System.STOCK_ACTON)
GO = Variant("Go", System.GO)


def workers_flag(workers: int) -> tuple[str, ...]:
    return (f"--rts-wthreads={workers}",)


class Suite(ABC):
    """One block of docs/performance.md."""

    name: str
    by_default = True
    charted: Sequence[Workload] = ()

    def __init__(self, quick: bool) -> None:
        self.quick = quick

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    @abstractmethod
    def comparisons(self) -> list[Comparison]: ...

    @abstractmethod
    def tables(self, results: Results) -> list[str]: ...

    @abstractmethod
    def targets(self, results: Results) -> list[Target]: ...
