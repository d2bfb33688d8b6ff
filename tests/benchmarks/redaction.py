"""What redaction and the default exclusions take from real sessions, for a reader to judge."""

import argparse
import re
from collections import Counter

from benchmarks import corpus, size

_TAKEN = r".{0,50}\[(?:redacted [\w ]+|excluded[^\]]*)\]"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    with corpus.sandbox() as home:
        size.lay_out(home, parser.parse_args().archive)
        home.cli("import", "--history")
        taken = [set(re.findall(_TAKEN, text)) for text in home.texts()]
    for place, count in Counter(
        place.strip() for places in taken for place in places
    ).most_common():
        print(f"{count:4} {place}")
    changed = sum(map(bool, taken))
    print(f"{changed} of {len(taken):,} records lose something: {changed / len(taken):.2%}")
