"""Which tests, builds and linters a command line ran, and what the records show of their outcome."""

import re
from itertools import pairwise, takewhile

from cavemem.base.shell import Simple, parse
from cavemem.base.text import one_line
from cavemem.store.model import Record
from cavemem.store.steps import Command
from cavemem.work.facts import Check, CheckOutcome

_MAX_COMMAND = 240
_CHECKERS = frozenset(
    """pytest py.test tox nox unittest mypy pyright ruff flake8 pylint vitest jest mocha tsc eslint
    biome playwright cypress golangci-lint staticcheck govulncheck rspec rubocop phpunit phpstan
    ctest make gmake ninja mvn mvnw gradle gradlew bazel sbt xcodebuild shellcheck pre-commit""".split()
)
_TASK_RUNNERS = frozenset(
    """go cargo npm pnpm yarn bun deno dotnet mise just task rake mix swift zig flutter dart cmake
    composer turbo nx rails node""".split()
)
_LAUNCHERS = frozenset(
    "uv uvx poetry pipenv pdm hatch npx bunx bundle python python3 sh bash".split()
)
_ENVIRONMENTS = ("mise", "doppler", "op", "devbox", "dotenvx", "aws-vault")
_LAUNCH_WORDS = ("run", "exec", "-m", "x", "dlx")
_TASKS = "test build vet lint check typecheck type-check clippy verify ci".split()
_NOT_A_RUN = ("--version", "version", "--help", "help", "install", "clean")
_VERBOSITY = ("-q", "-v", "-vv", "-x", "-s", "--verbose", "--quiet", "--no-header", "-count=1")
_WHOLE_SUITE = ("./...", ".", "--workspace", "--all")
_TUNING = ("-race", "-timeout=", "--timeout=", "-count=", "-cover")
_SELECTING = ("-run", "-k", "-t")  # the same command with one of these runs only some of its tests
_SUITES = ("pytest", "jest", "vitest", "rspec", "mypy")
# These count even if the command exits with 0, as a careless script does.
_FAILED_TESTS = (
    r"(?m)^(?:--- )?FAIL(?:ED)?\b|test result: FAILED|\b(?:[Ff]ailures|[Ff]ailed)[=:] ?[1-9]"
    r"|(?<![\w.#/-])[1-9]\d* (?:(?:tests?|specs?) )?fail(?:ed|ing|ures?)?(?=[,:.);]| in | out |\s*$| \|)"
)
_FAILURE = (
    rf"{_FAILED_TESTS}|^\W{{0,6}}(?:FAIL(?:ED|URES?)?\b|BUILD FAIL|panic: |npm (?:ERR!|error)"
    r"|make.{0,4}: \*\*\*|E {2,}\w|not ok \d|\[[\w:-]+\] ERROR)"
    r"|(?<![\w.#/-])[1-9]\d* (?:errors?|issues?)(?=[,:.)]| in |\s*$| \|)"
    r"|error TS\d|\.go:\d+:\d+: |command not found|exited with code [1-9]"
)
# Tests that pass can log these too, before their runner's tally.
_LOGGED_ERROR = r"(?m)^\W{0,6}(?:error(?:\[\w+\])?: |Traceback \(most|ERROR\b)"
_TALLY = r"(?m)\b[1-9]\d* pass(?:ed|ing)?\b|^OK$"
_SUCCESS = (
    r"(?m)^(?:ok\s+\S+\s+(?:\d|\(cached)|PASS$|All checks passed|BUILD SUCCESS|Success: no issues|0 issues)"
    r"|^Ran \d+ tests? in .*\n+OK\b|\b[1-9]\d* pass(?:ed|ing)?\b|test result: ok"
    r"|No fixes applied|[Bb]uilt in \d"
)
_LAST_LINES = 15
_KEEP_THE_END = ("tail", "tee", "cat")
_CANNOT_FAIL = ("cd", "pushd", "echo", "printf", "export", "for", "done", "fi", "")


def runs(simples: list[Simple], record: Record) -> list[Check]:
    """Each check in the command, with a verdict only where the record proves it."""
    found = [one for one in simples if not one.only_looks() and _is_check(one.words)]
    if not found or simples[-1].then == "&":
        return []
    settled = {n: _by_status(one, simples, record) for n, one in enumerate(found)}
    doubtful = [one for n, one in enumerate(found) if not settled[n]]
    checks = [_run([found[n]], outcome, record) for n, outcome in settled.items() if outcome]
    if not doubtful:
        return checks
    # The output does not tell whose it is, so they stay together.
    outcome = _by_output(doubtful, simples, record)
    if any(check.outcome == "failed" for check in checks):
        outcome = "unknown"
    return [_run(doubtful, outcome, record), *checks]


def gist(record: Record) -> str:
    """The part of a command that acts, without the flags that change only how much it prints."""
    if not isinstance(record.step, Command):
        return ""
    acting = [simple.text for simple in parse(record.step.line, "") if not simple.only_looks()]
    return " ".join(_without_verbosity(" && ".join(acting).split()))


def _without_verbosity(words: list[str]) -> list[str]:
    return [word for word in words if word not in _VERBOSITY and not word.startswith("--tb")]


def _run(parts: list[Simple], outcome: CheckOutcome, record: Record) -> Check:
    command, folder = parts[0].text, parts[0].folder
    for before, part in pairwise(parts):
        command += f"{' &&' if before.then == '&&' else ';'} {part.text}"
    if (
        "$" in folder
        or "$(" in command
        or any(part.folder != folder for part in parts)
        or command.startswith("do ")
    ):
        command, folder = record.input.removeprefix("$ "), ""  # the parts would mislead
    keys = tuple(f"{part.folder}\n{' '.join(essence(part.words))}" for part in parts)
    suites = [(part.folder, _suite(essence(part.words))) for part in parts if outcome == "ok"]
    covers = tuple(f"{at}\n{' '.join(suite)} " for at, suite in suites if suite)
    covers += tuple(f"{key} {flag} " for key in keys for flag in _SELECTING if outcome == "ok")
    return Check(
        one_line(command, _MAX_COMMAND), folder, keys, outcome, record.id, record.ts, covers
    )


def _by_status(check: Simple, simples: list[Simple], record: Record) -> CheckOutcome | None:
    position = next(n for n, other in enumerate(simples) if other is check)
    before, after = simples[:position], simples[position + 1 :]
    is_chained = all(one.then == "&&" for one in simples[position:-1])
    if record.outcome == "ok" and is_chained and not (before and before[-1].then == "||"):
        ending = "\n".join(record.output.rstrip().split("\n")[-_LAST_LINES:])
        return None if re.search(_FAILED_TESTS, ending) else "ok"
    chain = takewhile(lambda one: one.then == "&&", reversed(before))
    is_last = is_chained or all(one.program in ("done", "fi") for one in after)
    if record.outcome == "failed" and is_last:
        return "failed" if all(one.program in _CANNOT_FAIL for one in [*chain, *after]) else None
    return None


def _by_output(checks: list[Simple], simples: list[Simple], record: Record) -> CheckOutcome:
    echoed = {" ".join(one.words[1:]) for one in simples if one.program == "echo"}
    output = "\n".join(line for line in record.output.split("\n") if line.strip() not in echoed)
    ending = re.split(_TALLY, output)[-1] if len(checks) == 1 else output
    if re.search(_FAILURE, output) or re.search(_LOGGED_ERROR, ending):
        return "failed"
    others = [one for one in simples if one not in checks and one.program not in _CANNOT_FAIL]
    if record.outcome == "failed" and not others:
        return "failed"
    filters = [later for one, later in pairwise(simples) if one.then in ("|", "|&")]
    is_whole = all(one.program in _KEEP_THE_END for one in filters)
    return "ok" if is_whole and len(checks) == 1 and re.search(_SUCCESS, output) else "unknown"


def essence(words: list[str]) -> list[str]:
    """The program and its arguments, without launchers and flags that only change the output."""
    if "--" in words[:-1] and words[1] in ("exec", "x", "run") and words[0] in _ENVIRONMENTS:
        words = words[words.index("--") + 1 :]
    if words[:1] == ["rtk"]:  # it shortens the output of the command that follows
        words = words[2:] if words[1:2] in (["test"], ["err"], ["proxy"]) else words[1:]
    words = [words[0].rpartition("/")[2], *words[1:]] if words else []
    while len(words) > 1 and (words[0] in _LAUNCHERS or words[0] in _LAUNCH_WORDS):
        words = words[1:]
    kept = _without_verbosity(words)
    if kept[1:2] == ["run"] and kept[0] in _TASK_RUNNERS and kept[0] not in ("go", "cargo"):
        del kept[1]
    return kept


def _is_check(words: list[str]) -> bool:
    program, *arguments = essence(words) or [""]
    if any(word in _NOT_A_RUN for word in arguments[:1]):
        return False
    if program in _CHECKERS:
        return True
    if program in _TASK_RUNNERS:
        named = [word.lstrip("-").partition(":")[0] for word in arguments[:3]]
        runs_a_program = arguments[:1] == ["run"] or (program, arguments[:1]) == ("npm", ["ci"])
        return not runs_a_program and any(word in _TASKS or word in _CHECKERS for word in named)
    name = program.rpartition("/")[2].partition(".")[0].replace("-", "_")
    is_script = "." in program or "/" in words[0]
    return is_script and any(part.removesuffix("s") in _TASKS for part in name.split("_"))


def _suite(words: list[str]) -> list[str]:
    """The program and its subcommand, if these words run all that it has. Otherwise none."""
    named = [word for word in words if word not in _WHOLE_SUITE and not word.startswith(_TUNING)]
    if any(word.startswith("-") for word in named):  # it may select some tests only
        return []
    if named[0] in _SUITES:
        return named if len(named) == 1 else []
    # A bare `make` or `npm` is no suite: its arguments choose what runs.
    if len(named) != 2 or (named[0] in ("go", "golangci-lint") and "./..." not in words):
        return []
    return named
