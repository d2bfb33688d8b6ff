"""What a command is for, and whether it is safe to recommend."""

import re

from cavemem.base.shell import Simple
from cavemem.work.checks import essence

_PROGRAMS = {
    "test": "pytest py.test tox nox unittest vitest jest mocha rspec phpunit ctest",
    "lint": "ruff flake8 pylint eslint biome golangci-lint staticcheck rubocop shellcheck",
    "format": "gofmt gofumpt goimports black isort prettier rustfmt clang-format",
    "types": "mypy pyright tsc phpstan",
    "build": "make ninja",
}
_RUNNERS = frozenset(
    """go cargo npm pnpm yarn bun deno dotnet mise just task rake mix swift zig flutter dart cmake make
    composer turbo nx rails mvn mvnw gradle gradlew bazel sbt ruff biome""".split()
)
# By the words of a task's name, as in `lint:fix`. The first that fits counts.
_TASKS = {
    "format": "fmt format fix",
    "types": "typecheck type types tsc mypy",
    "test": "test tests spec",
    "lint": "lint vet clippy",
    "build": "build compile",
}
_UNSAFE_WORDS = frozenset(
    """rm rmdir del delete remove drop truncate clean prune purge reset destroy wipe kill pkill dd mv
    deploy publish release push upload apply migrate prod production merge rebase checkout restore
    curl wget npx bunx uvx pipx dlx x install add get pull clone eval exec sudo ssh scp rsync
    redacted""".split()
)
_UNSAFE_MARKS = r"[$`<>|;&]|://|@\w|\.\.[/\\]"
_MAX_COMMAND = 80


def purpose(words: list[str]) -> str:
    """One of test, lint, format, types and build, or empty."""
    program, *arguments = essence(words) or [""]
    if {"--version", "version", "--help", "-h", "--watch"}.intersection(arguments):
        return ""
    operands = [word for word in arguments if not word.startswith("-")]
    if program in _RUNNERS and operands:
        name = set(re.split(r"[:_-]", operands[0]))
        named = [what for what, cues in _TASKS.items() if name.intersection(cues.split())]
        if named or program not in ("ruff", "biome"):
            return "".join(named[:1])
    listed = [what for what, programs in _PROGRAMS.items() if program in programs.split()]
    if not listed and ("/" in words[0] or program.endswith(".sh")):  # as in `scripts/test.sh`
        name = set(re.split(r"[/._-]", words[0] if "/" in words[0] else program))
        listed = [what for what, cues in _TASKS.items() if name.intersection(cues.split())]
    return "".join(listed[:1])


def general_form(simple: Simple, what: str) -> str:
    """As it was typed. A formatter is given the files of the moment, so those are left out."""
    typed = simple.text.split()
    if what == "format":
        kept = typed[:1] + [word for word in typed[1:] if not re.search(r"\w\.\w{1,4}$", word)]
        typed = kept + ["FILES"] * (kept != typed)
    return " ".join(typed)


def is_safe(command: str) -> bool:
    """False for whatever may delete, deploy, publish, or fetch and run code."""
    words = re.findall(r"(?<![a-z])(?<! -)[a-z]+", command.lower())
    is_plain = command.isprintable() and not re.search(_UNSAFE_MARKS, command)
    return is_plain and len(command) <= _MAX_COMMAND and _UNSAFE_WORDS.isdisjoint(words)
