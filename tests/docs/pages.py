"""Reading the README and the docs, as they are now or as a release had them."""

import re
import shlex
import subprocess

from support.programs import require
from support.sandbox import REPOSITORY


def today():
    paths = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    return {path.relative_to(REPOSITORY).as_posix(): path.read_text("utf-8") for path in paths}


def released(commit):
    def git(*args):
        argv = ["git", "-c", "safe.directory=*", *args]
        done = subprocess.run(argv, cwd=REPOSITORY, capture_output=True, encoding="utf-8")
        require(not done.returncode, "this repository's history, with `git fetch --unshallow`")
        return done.stdout

    names = git("ls-tree", "-r", "--name-only", commit, "README.md", "docs").split()
    return {name: git("show", f"{commit}:{name}") for name in names if name.endswith(".md")}


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def section(text, heading):
    return re.search(rf"(?ms)^## {heading}\n(.*?)(?=^## |\Z)", text)[1]


def first_cells(text):
    """The pieces of code in the first column of each table."""
    cells = re.findall(r"(?m)^\| ((?:\\\||[^|])*) \|", text)
    return [re.findall(r"`([^`]+)`", cell.replace("\\|", "|")) for cell in cells]


def commands_in(script):
    """The arguments of each `cavemem` command in a shell script."""
    for line in script.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = [*lexer, ";"]
        while "cavemem" in words:
            start = words.index("cavemem")
            is_run = start == 0 or words[start - 1] in ("|", "&&", "desk")
            words = words[start + 1 :]
            end = next(n for n, word in enumerate(words) if word in ("|", "&&", ";"))
            if is_run:
                yield words[:end]
