"""Which tests, builds and linters a command line ran, and what the records show of their outcome."""

import re

from cavemem.base.shell import Simple, parse
from cavemem.store.model import Record
from cavemem.store.steps import Command
from cavemem.work.state import Check, CheckOutcome

_MAX_CHECKS = 16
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
_TASKS = (
    "test",
    "build",
    "vet",
    "lint",
    "check",
    "typecheck",
    "type-check",
    "clippy",
    "verify",
    "ci",
)
_NOT_A_RUN = ("--version", "version", "--help", "help", "install", "clean")
_VERBOSITY = ("-q", "-v", "-vv", "-x", "-s", "--verbose", "--quiet", "--no-header", "-count=1")
_WHOLE_SUITE = ("./...", ".", "--workspace", "--all")
_TUNING = ("-race", "-timeout=", "--timeout=", "-count=", "-cover")
_SUITES = ("pytest", "jest", "vitest", "rspec", "mypy")
_FAILURE = (
    r"(?m)^\W{0,6}(?:FAIL(?:ED|URES?)?\b|BUILD FAIL|panic: |npm (?:ERR!|error)"
    r"|make.{0,4}: \*\*\*|E {2,}\w|not ok \d|\[[\w:-]+\] ERROR)"
    r"|(?<![\w.#/-])[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues?)(?=[,:.)]| in |\s*$| \|)"
    r"|error TS\d|\.go:\d+:\d+: |test result: FAILED|command not found|exited with code [1-9]"
)
# Tests that pass can log these too, before their runner's tally.
_LOGGED_ERROR = r"(?m)^\W{0,6}(?:error(?:\[\w+\])?: |Traceback \(most|ERROR\b)"
_TALLY = r"(?m)\b[1-9]\d* pass(?:ed|ing)?\b|^OK$"
_SUCCESS = (
    r"(?m)^(?:ok\s|PASS\b|OK\b|Success|All checks passed|BUILD SUCCESS|0 issues)"
    r"|\b\d+ pass(?:ed|ing)?\b|test result: ok|No fixes applied|[Bb]uilt in \d"
)


def after(
    checks: tuple[Check, ...], simples: list[Simple], record: Record, edits: int
) -> tuple[Check, ...]:
    """Return the checks as they stand after this command."""
    for run in _runs(simples, record, edits):
        earlier = [check for check in checks if _overlaps(run, check)]
        if not run.is_check and run.outcome != "failed" and not earlier:
            continue
        for check in earlier:
            if check.outcome == "failed":
                run = run._replace(earlier_failure=check.record)
            elif not run.earlier_failure:
                run = run._replace(earlier_failure=check.earlier_failure)
        rest = (_without(check, run) for check in checks)
        checks = (*(check for check in rest if check.keys), run)
    while len(checks) > _MAX_CHECKS:  # the oldest goes, but a failing check goes last
        oldest = min(checks, key=lambda check: check.is_check and check.outcome == "failed")
        checks = tuple(check for check in checks if check is not oldest)
    return checks


def gist(record: Record) -> str:
    """The part of a command that acts, without the flags that change only how much it prints."""
    if not isinstance(record.step, Command):
        return ""
    acting = [simple.text for simple in parse(record.step.line, "") if not simple.only_looks()]
    return " ".join(_without_verbosity(" && ".join(acting).split()))


def _without_verbosity(words: list[str]) -> list[str]:
    return [word for word in words if word not in _VERBOSITY and not word.startswith("--tb")]


def _runs(simples: list[Simple], record: Record, edits: int) -> list[Check]:
    def run(parts: list[Simple], outcome: CheckOutcome, is_check: bool) -> Check:
        command = parts[0].text
        for before, part in zip(parts, parts[1:], strict=False):  # noqa: RUF007
            command += f"{' &&' if before.then == '&&' else ';'} {part.text}"
        keys = tuple(f"{part.folder}\n{' '.join(_essence(part.words))}" for part in parts)
        folder = parts[0].folder
        return Check(
            command[:_MAX_COMMAND], folder, keys, outcome, record.id, record.ts, edits, is_check
        )

    acting = [simple for simple in simples if not simple.only_looks()]
    found = [simple for simple in acting if _is_check(simple.words)]
    if not found:
        if record.outcome == "failed" and acting:
            return [run(acting, "failed", is_check=False)]
        if record.outcome == "ok":
            return [run([simple], "ok", is_check=False) for simple in acting]
        return []
    proven = [
        simple for simple in found if record.outcome == "ok" and _decides_status(simple, simples)
    ]
    runs = [run([simple], "ok", is_check=True) for simple in proven]
    doubtful = [simple for simple in found if not any(simple is other for other in proven)]
    if doubtful:
        # Where several ran, the output does not tell whose it is, so they stay together.
        alone = len(acting) == len(doubtful) and all(_decides_status(s, simples) for s in doubtful)
        runs.append(run(doubtful, _outcome(record, alone, len(found) == 1), is_check=True))
    return runs


def _decides_status(simple: Simple, simples: list[Simple]) -> bool:
    """Whether the line fails if this program does: only `&&` comes after it."""
    position = next(n for n, other in enumerate(simples) if other is simple)
    return all(later.then == "&&" for later in simples[position:-1]) and simples[-1].then != "&"


def _outcome(record: Record, status_is_its_own: bool, is_only_check: bool) -> CheckOutcome:
    if record.outcome == "failed" and status_is_its_own:
        return "failed"
    ending = record.output
    if is_only_check and record.outcome != "failed":
        ending = re.split(_TALLY, ending)[-1]
    if re.search(_FAILURE, record.output) or re.search(_LOGGED_ERROR, ending):
        return "failed"
    if record.outcome != "failed" and re.search(_SUCCESS, record.output):
        return "ok"
    return "unknown"


def _essence(words: list[str]) -> list[str]:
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
    program, *arguments = _essence(words) or [""]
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


def _overlaps(run: Check, check: Check) -> bool:
    return any(_covers(run, key) for key in check.keys)


def _without(check: Check, run: Check) -> Check:
    return check._replace(keys=tuple(key for key in check.keys if not _covers(run, key)))


def _covers(run: Check, key: str) -> bool:
    """Whether the run repeats that check, or passed the whole suite that it is a part of."""
    if key in run.keys:
        return True
    if run.outcome != "ok" or not run.is_check:
        return False
    folder, _, command = key.partition("\n")
    for own in run.keys:
        own_folder, _, own_command = own.partition("\n")
        suite = _suite(own_command.split(" "))
        if suite and folder == own_folder and command.split(" ")[: len(suite)] == suite:
            return True
    return False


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
