"""Speed and memory of `feasible` and `grid`, as whole commands."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import best_seconds, print_table

from verify.mixture.grid import check_grid
from verify.mixture.grid_axes import parse_axis

ROTAVERIFY = [sys.executable, "-m", "verify"]
RANGES = {"gamma": "0.01:pi/4", "omega": "1.5:20", "snr": "0.1:5"}
HEAVY = {"sympy", "numpy", "scipy", "mpmath", "flint", "matplotlib", "z3", "hypothesis", "torch"}
TABLE_ROWS = 1000


def run(command: list[str]) -> tuple[str, float, float]:
    """The command's output, its seconds and its peak memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or not output:
        raise SystemExit(f"failed: {command}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return output, time.perf_counter() - start, usage.ru_maxrss / unit


def start_up_rows() -> list[list[str]]:
    point = ["feasible", "--gamma", "pi/4", "--omega", "2(1+sqrt(2))", "--snr", "1.15"]
    baseline = best_seconds(lambda: subprocess.run([sys.executable, "-c", "import sympy"]), 7)
    seconds = best_seconds(lambda: run([*ROTAVERIFY, *point]), 7)
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "verify", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}
    return [
        [
            "`feasible`, against `import sympy`",
            f"{seconds / baseline:.2f}× ({seconds:.2f} s, {baseline:.2f} s)",
            "at most 3×",
        ],
        ["heavy libraries that `--help` imports", ", ".join(HEAVY & imported) or "none", "none"],
    ]


def table_row() -> list[str]:
    lines = [f"{n % 78 + 1}/100,{2 + n / 50},{n % 49 + 1}/10" for n in range(TABLE_ROWS)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        path.write_text("\n".join(["gamma,omega,snr", *lines]))
        _, seconds, _ = run([*ROTAVERIFY, "feasible", "--table", str(path), "--json"])
    return [f"`feasible --table`, {TABLE_ROWS} rows", f"{seconds:.1f} s", "none set"]


def grid_rows(subject: str, exhaustive_count: int) -> list[list[str]]:
    """The fast rate includes the command's start-up, and the exhaustive rate does not."""
    flags = [f"--{name}={ends}:200" for name, ends in RANGES.items()]
    output, seconds, memory = run([*ROTAVERIFY, "grid", *flags, f"--of={subject}", "--json"])
    answer = json.loads(output)
    axes = [parse_axis(f"{ends}:{exhaustive_count}", name) for name, ends in RANGES.items()]
    plain = best_seconds(lambda: check_grid(*axes, subject, exhaustive=True)) / exhaustive_count**3
    has_target = subject == "assumption2"
    name = f"200×200×200 grid of `{subject}`"
    return [
        [
            f"{name}: rate per point, against `--exhaustive`",
            f"{plain * answer['points'] / seconds:,.0f}× ({seconds:.1f} s in all, "
            f"against {plain * 1e6:,.0f} µs a point); {answer[subject]['undecided']} undecided",
            "at least 100×" if has_target else "none set",
        ],
        [
            f"{name}: peak memory",
            f"{memory:.0f} MiB",
            "at most 1024 MiB" if has_target else "none set",
        ],
    ]


if __name__ == "__main__":
    rows = [
        *start_up_rows(),
        table_row(),
        *grid_rows("assumption2", 20),
        *grid_rows("conclusion", 6),
    ]
    print_table("Feasibility", ["what", "measured", "target"], rows)
