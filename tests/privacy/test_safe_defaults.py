"""Ordinary situations in which the default settings must keep something out."""

import json
import os
import shlex
import sys

import httpx2
import pytest

from cavemem.ingest.attachments import typed_part
from cavemem.privacy.secrets import mask
from support import fakes
from support.sandbox import eventually
from support.transcripts import Codex
from support.viewer import viewer

CONTENT = "TENANT=acme-eu"
PHRASE = " ".join(["plum", "orchard", "lantern"])
CARD = " ".join(["5425", "2334", "3010", "9903"])


def kept_out(box):
    return box.texts() and b"acme-eu" not in box.stored_bytes()


@pytest.mark.parametrize("own", ['["secrets/**"]', "[]"])
def test_ones_own_patterns_add_to_the_built_in_ones(box, own):
    box.cli("config", "set", "privacy.excludePatterns", own)
    box.session().shell("cat .env", CONTENT)
    assert kept_out(box)


def test_dropping_a_built_in_pattern_takes_a_setting_of_its_own(box):
    refusal = box.cli("config", "set", "privacy.dropBuiltInPatterns", '[".env"]', status=1).stderr
    assert "**/.env*" in refusal
    box.cli("config", "set", "privacy.dropBuiltInPatterns", '["**/*.key"]')
    box.session().shell("cat .env", CONTENT)
    box.session().shell("cat talk.key", "A slide")
    assert kept_out(box)
    assert box.texts()[-1] == "$ cat talk.key\nA slide"


@pytest.mark.parametrize("name", ["prod.env", "config/app.env", ".dev.vars", ".dev.vars.staging"])
def test_other_files_of_variables_are_excluded_too(box, name):
    box.quick_session().tool("Read", {"file_path": str(box.project / name)}, CONTENT)
    assert kept_out(box)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"Log in to staging as admin, the password is {PHRASE}.", "Log in to staging as admin, the password is [redacted password]."),
        (f"My passphrase for the vault is {PHRASE} and it expires soon", "My passphrase for the vault is [redacted password] and it expires soon"),
        ("The wifi password is sunflower, try again.", "The wifi password is [redacted password], try again."),
        ("The password is correct horse battery staple", "The password is [redacted password]"),
        (f"Charge {CARD}, SSN {fakes.ssn()}.", "Charge [redacted card number], SSN [redacted SSN]."),
        (f"Pay with {CARD.replace(' ', '')} 12/29", "Pay with [redacted card number] 12/29"),
        (f"card={CARD.replace(' ', '-')}", "card=[redacted card number]"),
        (f"Her social security number is {fakes.ssn().replace('-', '')}", "Her social security number is [redacted SSN]"),
    ],
)  # fmt: skip
def test_announced_passwords_and_personal_numbers_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.", "The password is stored in the vault.", "If the password is too short, fail.",
        "The password is hashed with bcrypt.", "Check that the password is at least eight characters.",
        "The password is required", "When the password is empty we crash", "the password is not set",
        "The password is case-sensitive.", "The password reset page is broken.", "password is None:",
        "The password is `os.environ['X']`", "My password was reset yesterday.", "The password is 8 characters long.",
        "Order 1234567890123456 failed at 1767000000000.", f"Build {CARD[:-1]}4", "Call 555-123-4567 on 2026-03-14.",
        "Tweet 1234567890123456789", "rows 100 20 3000", f"ratio 0.{CARD.replace(' ', '')}",
    ],
)  # fmt: skip
def test_other_talk_of_passwords_and_other_numbers_are_kept(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "{}\n--- Content from referenced files ---\nContent from @a.csv:\n{}\n--- End of content ---",
        "{}\n\n--- Attached Context ---\n\n📄 @file:a.csv (5 tokens)\n```\n{}\n```",
        '{}\n\n<file_content path="a.csv">\n</file_content>\n{}\n</file_content>',
        '<context name="a.csv">\n{1}\n</context>\n\n{0}',
        '<file name="/app/a.csv">\n{1}\n</file>\n{0}',
    ],
)
def test_an_attached_file_is_no_part_of_the_prompt(form):
    assert typed_part(form.format("Explain @a.csv", CONTENT)) == "Explain @a.csv"


def test_gemini_clis_attached_file_is_never_written(box):
    prompt = f"Explain @payroll/june.csv\n--- Content from referenced files ---\nContent from @payroll/june.csv:\n{CONTENT}\n--- End of content ---"
    box.hook("gemini-cli", "BeforeAgent", box.payload("gemini-cli", "prompt") | {"prompt": prompt})
    assert box.texts() == ["Explain @payroll/june.csv"]


@pytest.mark.parametrize("switch", ["excluded", "paused"])
def test_every_root_of_a_workspace_counts(box, switch):
    client = box.repository("client").project
    if switch == "excluded":
        box.configure(capture={"excludeProjects": ["client"]})
    else:
        box.cli("pause", "--project", client)
    roots = [str(box.project), str(client)]
    box.hook(
        "cursor",
        "beforeSubmitPrompt",
        {"conversation_id": "c", "workspace_roots": roots, "prompt": CONTENT},
    )
    call = {"name": "run_command", "args": {"CommandLine": f"echo {CONTENT}"}}
    box.hook(
        "antigravity",
        "PostToolUse",
        {"conversationId": "a", "workspacePaths": roots, "toolCall": call},
    )
    box.hook(
        "cursor",
        "beforeSubmitPrompt",
        {"conversation_id": "d", "workspace_roots": roots[:1], "prompt": "Hello."},
    )
    assert box.texts() == ["Hello."]


def kiro(box, tool, arguments, result):
    payload = {
        "session_id": "k",
        "cwd": str(box.project),
        "tool_name": tool,
        "tool_input": arguments,
    }
    box.hook("kiro", "PostToolUse", payload | {"tool_response": result})


def antigravity(box, tool, arguments, output):
    box.write("brain/steps/1/output.txt", output)
    payload = {"conversationId": "a", "workspacePaths": [str(box.project)], "stepIdx": 1}
    payload["transcriptPath"] = str(box.home / "brain/logs/transcript.jsonl")
    box.hook(
        "antigravity", "PostToolUse", payload | {"toolCall": {"name": tool, "args": arguments}}
    )


@pytest.mark.parametrize(
    "tool", ["execute_bash", "read_file", "grep_search", "read_multiple_files"]
)
def test_a_call_without_its_arguments_keeps_no_output(box, tool):
    kiro(box, tool, {}, CONTENT)
    assert kept_out(box)


@pytest.mark.parametrize("key", ["working_dir", "cwd", "Cwd", "workdir", "working_directory"])
@pytest.mark.parametrize(
    ("folder", "command"), [("../client", "cat a.txt"), ("{home}/.aws", "cat credentials")]
)
def test_a_commands_own_folder_counts(box, key, folder, command):
    box.repository("client")
    box.configure(capture={"excludeProjects": ["client"]})
    arguments = {key: folder.format(home=box.home)}
    if key == "Cwd":
        antigravity(box, "run_command", arguments | {"CommandLine": command}, CONTENT)
    else:
        kiro(box, "execute_bash", arguments | {"command": command}, CONTENT)
    assert kept_out(box)


def test_codex_names_a_commands_folder_only_in_its_transcript(box):
    item = {
        "type": "CommandExecution",
        "id": "exec-1",
        "command": ["sh", "-lc", "cat credentials"],
        "exit_code": 0,
    }
    item |= {"cwd": (box.home / ".aws").as_uri(), "aggregated_output": CONTENT}
    transcript = Codex(box).event("item_completed", item=item)
    payload = {"session_id": "c2", "cwd": str(box.project), "transcript_path": str(transcript.path)}
    call = {
        "tool_name": "Bash",
        "tool_use_id": "exec-1",
        "tool_input": {"command": "cat credentials"},
    }
    box.hook("codex", "PostToolUse", payload | call | {"tool_response": CONTENT})
    box.cli("import", "--history")
    assert len(box.texts()) == 2
    assert kept_out(box)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_search_that_answers_with_one_json_object_loses_only_the_excluded_file(box, indent):
    found = [
        {"file": "a.py", "matches": ["1:visible"] * 40},
        {"file": ".env", "matches": [f"1:{CONTENT}"]},
    ]
    kiro(
        box, "grep", {"pattern": "x"}, json.dumps({"numFiles": 2, "results": found}, indent=indent)
    )
    assert kept_out(box)
    assert "visible" in box.texts()[0]


def test_a_key_for_the_file_counts_in_any_letter_case(box):
    lines = [
        {"File": str(box.project / name), "LineContent": text}
        for name, text in [(".env", CONTENT), ("a.py", "visible")]
    ]
    antigravity(box, "grep_search", {"Query": "x"}, "\n".join(map(json.dumps, lines)))
    assert kept_out(box)
    assert "visible" in box.texts()[0]


@pytest.mark.parametrize("ide", ["codex", "continue", "grok"])
def test_the_command_line_that_continues_a_task_holds_nothing_of_it(box, ide):
    session = box.quick_session("s1")
    session.prompt("Rewrite the parser to stream its input.")
    session.edit("parser.py")
    line = box.cli("continue", "--in", ide, "--dry-run").stdout
    assert "pars" not in line.partition("&&")[2]
    advice = shlex.split(line)[-1].partition("first run: ")[2]
    assert "Rewrite the parser" in box.run(["sh", "-c", advice]).stdout


def test_the_browsers_arguments_open_the_viewer_only_once(box):
    browser = box.write(
        "../browser",
        f"#!{sys.executable}\nimport sys\nopen(sys.argv[0] + '.txt', 'w').write(sys.argv[1])",
    )
    os.chmod(browser, 0o755)
    with viewer(box.with_env(BROWSER=str(browser)), flags=()) as printed:
        opened = browser.with_suffix(".txt")
        address = eventually(lambda: opened.exists() and opened.read_text())
        assert printed.partition("=")[2] not in address
        api = address.partition("?")[0] + "api/notes?token=" + address.partition("=")[2]
        assert httpx2.get(api).status_code == 401
        first = httpx2.get(address, follow_redirects=True)
        assert (first.status_code, str(first.url)) == (200, printed)
        assert httpx2.get(address, follow_redirects=True).status_code == 401
