"""The time and the disk space of importing real sessions: a .tar.xz of PROJECT/IDE/*.jsonl."""

import argparse
import shutil
import tarfile

from benchmarks import corpus
from benchmarks.speed import cpu

FOLDERS = {"claude-code": ".claude/projects", "codex": ".codex/sessions"}


def lay_out(box, archive):
    unpacked = box.home / "corpus"
    with tarfile.open(archive) as tar:
        tar.extractall(unpacked, filter="data")
    for ide, folder in FOLDERS.items():
        for found in unpacked.glob(f"*/{ide}"):
            shutil.copytree(found, box.home / folder / found.parent.name)
    shutil.rmtree(unpacked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    with corpus.sandbox() as home:
        lay_out(home, parser.parse_args().archive)
        for attempt in ("first", "second"):
            print(f"{attempt} import: {cpu(home, ['cavemem', 'import', '--history']):.1f} s of CPU")
        database, records = home.data / "memory.db", home.json("status")["records"]
        ((text,),) = home.sql("SELECT avg(length(CAST(text AS BLOB))) FROM records")
        print(f"{records:,} records with {text:,.0f} bytes of text each")
        print(f"{database.stat().st_size / records:,.0f} bytes a record")
        corpus.give_random_vectors(home)
        print(f"{database.stat().st_size / records:,.0f} bytes a record with vectors")
