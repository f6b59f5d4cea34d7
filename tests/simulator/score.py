"""Score the planner: `python -m tests.simulator.score FILE...`, with files like those in cases/."""

import sys
from collections import Counter
from pathlib import Path

from tests.simulator.asking import last_calls, load, verdict
from toolstep.toolbox.catalog import load_catalog


def main(paths):
    """Print each miss and the totals. A file with no tools gets the bundled ones."""
    for language in ("en", "zh"):
        catalog = load_catalog(saved=False, language=language)
        bundled = [tool.spec.schema for tool in catalog.tools.values()]
        counts = Counter(right=0, wrong=0, abstained=0)
        for tools, questions in map(load, paths):
            for question, wanted in questions.items():
                calls = last_calls(question, tools or bundled)
                counts[outcome := verdict(calls, wanted)] += 1
                if outcome != "right":
                    print(f"  {outcome}: {question} -> {calls}")
        totals = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        print(f"Bundled tools in {language}: {counts.total()} questions, {totals}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
