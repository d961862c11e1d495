"""Rewrites the figures in docs/performance.md, and describes the machine that gave them."""

import os
import platform
import re
import sys
from collections.abc import Collection
from pathlib import Path

from bench.programs import ACTON_SYSTEMS, ACTON_VERSION, ROOT, ZIG, BenchError, System, run_tool

PAGE = ROOT / "docs" / "performance.md"

OTP_RELEASE = 'io:put_chars(["OTP ", erlang:system_info(otp_release)]), halt().'


def replace_block(name: str, content: str) -> None:
    """Replaces what stands between <!-- name --> and <!-- /name -->."""
    before, opening, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise BenchError(f"{PAGE} has no block between <!-- {name} --> and <!-- /{name} -->")
    PAGE.write_text(f"{before}{opening}\n{content}\n\n{closing}{after}")


def write_chart(name: str, svg: str) -> str:
    """Returns the Markdown that shows the chart."""
    path = PAGE.with_name(f"performance-{name}.svg")
    path.write_text(svg)
    return f"![Wall times of the {name} workloads]({path.name})"


def processor_name() -> str:
    if sys.platform == "darwin":
        return run_tool("sysctl", "-n", "machdep.cpu.brand_string")
    match = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def describe_environment(cpu_count: int, systems: Collection[System]) -> str:
    """The caption of a suite's block: the machine, and the version of each system that ran."""
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    kernel = f"{platform.system()} {platform.release().split('-')[0]}"
    versions = [f"Zig {run_tool(ZIG, 'version')}"]
    if ACTON_SYSTEMS.intersection(systems):
        versions.append(f"Acton {ACTON_VERSION}")
    if System.GO in systems:
        versions.append(run_tool("go", "env", "GOVERSION"))
    if System.ERLANG in systems:
        versions.append(run_tool("erl", "-noshell", "-eval", OTP_RELEASE))
    machine = f"{cpu_count} CPUs of {processor_name()}, {memory_gib:.0f} GiB, {kernel}"
    return f"Measured on {machine}, with {', '.join(versions)}."
