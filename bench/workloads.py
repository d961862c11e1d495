"""Each workload's command line, and the output that a correct run prints.

Results are worked out here by formula, so that they check any size and owe nothing to a program.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import isqrt

PORT = "PORT"  # An argument that each run replaces with a free loopback port.
FIGURE = r"(-?\d+)"  # A part of the output that is a measurement.


@dataclass(frozen=True)
class Workload:
    program: str
    arguments: tuple[int | str, ...]
    output: int | str  # A number, or a regular expression.

    def __str__(self) -> str:
        return " ".join([self.program, *map(str, self.arguments)])


def sum_below(bound: int) -> int:
    return bound * (bound - 1) // 2


def tree_nodes(depth: int) -> int:
    return (2 << depth) - 1


def ring(hops: int) -> Workload:
    return Workload("ring", (hops,), hops % 503 + 1)


def calls(count: int) -> Workload:
    return Workload("calls", (count,), 8 * sum_below(count))


def fanin(rounds: int) -> Workload:
    return Workload("fanin", (rounds,), 64 * rounds * sum_below(100))


def spawn(leaves: int) -> Workload:
    return Workload("spawn", (leaves,), sum_below(leaves))


def timers(count: int) -> Workload:
    return Workload("timers", (count,), count)


def echo(trips: int) -> Workload:
    return Workload("echo", (PORT, trips), 32 * trips)


def httpd() -> Workload:
    return Workload("httpd", (PORT,), "Hello, world")


def trees(depth: int) -> Workload:
    dropped = sum(tree_nodes(small) << (depth - small + 4) for small in (4, 8, 12, 16))
    return Workload("trees", (depth,), dropped + tree_nodes(depth))


def fleet(devices: int) -> Workload:
    lengths = (
        len(f"port-{port}{device * port}") for device in range(devices) for port in range(40)
    )
    return Workload("fleet", (devices,), 6 * sum(lengths))


def hoard(mib: int) -> Workload:
    return Workload("hoard", (mib,), mib * 1024 * 10_001)


def window(slots: int) -> Workload:
    return Workload("window", (slots,), FIGURE)


def generator_state(seed: int, steps: int) -> int:
    modulus = 2**31 - 1
    return seed * pow(48271, steps, modulus) % modulus


def compute(steps: int) -> Workload:
    return Workload("compute", (steps,), sum(generator_state(seed, steps) for seed in range(1, 9)))


def bank(transfers: int) -> Workload:
    return Workload("bank", (transfers,), transfers)


def chameneos(meetings: int) -> Workload:
    return Workload("chameneos", (meetings,), 2 * meetings)


def gossip(pings: int) -> Workload:
    return Workload("gossip", (pings,), 120 * pings)


def scatter(rounds: int, steps: int) -> Workload:
    return Workload("scatter", (rounds, steps), 8 * rounds * generator_state(1, steps))


def sieve(limit: int) -> Workload:
    composites = {n for d in range(2, isqrt(limit) + 1) for n in range(d * d, limit, d)}
    return Workload("sieve", (limit,), limit - 2 - len(composites))


def hello() -> Workload:
    return Workload("hello", (), "Hello, world")


def idle(seconds: int) -> Workload:
    return Workload("idle", (PORT, seconds), "done")


def crowd(actors: int) -> Workload:
    return Workload("crowd", (actors,), f"{actors} {FIGURE}")


def lateness(pairs: int, sleepers: int) -> Workload:
    return Workload("lateness", (PORT, pairs, sleepers), f"{FIGURE} {FIGURE}")


def bintrees(depth: int) -> Workload:
    dropped = sum(tree_nodes(small) << (depth - small + 4) for small in range(4, depth + 1, 2))
    return Workload("bintrees", (depth,), tree_nodes(depth + 1) + dropped + tree_nodes(depth))


def gcbench(rounds: int) -> Workload:
    per_round = sum(2 * (2 * tree_nodes(18) // tree_nodes(depth)) for depth in range(4, 17, 2))
    return Workload("gcbench", (rounds,), 1 + rounds * per_round + 250_000 + tree_nodes(16))


def churn(mib: int) -> Workload:
    records = (mib << 20) // 120
    return Workload("churn", (mib,), records + 9 * (records // 2))


def linked_list(nodes: int, link_field: int) -> Workload:
    return Workload("list", (nodes, link_field), sum_below(nodes))


def service(mib: int, seconds: int, load: str, *warm_up_seconds: int) -> Workload:
    slots = (mib << 20) // (8 if load == "array" else 1024)
    return Workload("service", (mib, seconds, load, *warm_up_seconds), f"{slots} {FIGURE} {FIGURE}")


def archive(mib: int) -> Workload:
    return Workload("archive", (mib,), f"{(mib << 20) // 64} {FIGURE}")


def snapshot(mib: int) -> Workload:
    return Workload("snapshot", (mib,), f"{FIGURE} {FIGURE}")
