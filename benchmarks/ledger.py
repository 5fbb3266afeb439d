"""How long the whole ledger takes, and what it finds."""

import json
import subprocess
import sys
import time
from collections import Counter

from timing import print_table


def main() -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "verify", "prove", "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - start
    claims = json.loads(printed)["claims"]
    ids = [claim["id"] for claim in claims]
    counts = Counter((claim["verdict"], claim["evidence"]) for claim in claims)
    print_table(
        "The ledger",
        ("what", "measured", "target"),
        [
            (f"`rotaverify prove`, {len(claims)} claims", f"{seconds:.0f} s", "under 60 s"),
            ("errata: claims with a repaired twin", sum(i.endswith("-repaired") for i in ids), ""),
            *((f"{verdict}, {evidence}", n, "") for (verdict, evidence), n in counts.most_common()),
        ],
    )


if __name__ == "__main__":
    main()
