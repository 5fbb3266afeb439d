"""cvc5 as a process of its own: one JSON question a line in, one JSON answer a line out.

cvc5 does not look at the clock inside polynomial arithmetic, so a late answer ends the process.
"""

import faulthandler
import json
import sys

_GRACE_SECONDS = 0.25


def ask(script: str, options: dict[str, str]) -> str:
    """What cvc5 prints for the script."""
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in {**options, "incremental": "false"}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "step")
    printed = []
    while not (command := parser.nextCommand()).isNull():
        printed.append(command.invoke(solver, parser.getSymbolManager()))
    return "".join(printed).strip()


def serve() -> None:
    ask("", {})  # loads cvc5 before any clock runs
    for line in sys.stdin:
        script, options, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
        try:
            answer = ask(script, {**options, "tlimit-per": str(int(1000 * seconds) + 1)})
        except RuntimeError as error:
            answer = f"error: {error}"
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    serve()
