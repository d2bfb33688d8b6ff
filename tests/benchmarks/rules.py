"""List the rules drawn from real prompts, and the near misses, for a reader to label.

python -m benchmarks.rules CORPUS
"""

import re
import sys
from pathlib import Path

from benchmarks.real_sessions import projects
from cavemem.rules import stating

CUES = r"(?i)\b(?:never|always|from now|going forward|prefer|don'?t|do not|remember|every time|whenever)\b"


def main(corpus):
    prompts = set()
    for _, sessions in projects(Path(corpus)):
        for step in (step for session in sessions for step in session.steps):
            prompts.update([step.text] if step.kind == "prompt" else step.user_said)
    for prompt in sorted(prompts):
        found = stating.lasting(prompt)
        for rule in found:
            print("rule:", rule)
        if not found and re.search(CUES, prompt):
            print("none:", " ".join(prompt.split())[:300])
    print(len(prompts), "distinct prompts")


if __name__ == "__main__":
    main(sys.argv[1])
