"""An excluded file's content stays out, and a command that only resembles its name stays in."""

import json
import unicodedata

import pytest

from support.transcripts import Claude, Codex

CONTENT = "SUPPLIER=aardvark"
SHOWING = [
    "cat .env", "cat<.env", "less ./.env", "tail -n 3 deploy/.env.production", "cat server.key",
    "grep SUPPLIER .env", "grep -v '^#' .env", "rg -e SUP -- .env", "sed -n 1,5p .env", "jq . .env",
    "awk -F= '{print $2}' .env", "git show HEAD:.env", "git diff -- .env", "cat {.env,a.txt}",
    "ssh host 'cat /srv/app/.env'", "docker exec web cat .env", "export $(cat .env | xargs) && env",
    "source .env && env", ". ./.env; echo $SUPPLIER", "cp .env /tmp/copy && cat /tmp/copy",
    "python -c \"print(open('.env').read())\"", "python - <<EOF\nprint(open('.env').read())\nEOF",
    f"cat > .env <<EOF\n{CONTENT}\nEOF", f"echo {CONTENT} | tee -a .env", "F=.env; cat $F",
    "for f in .env*; do cat $f; done", "find . -name '.env*' -exec cat {} +", "grep -rh SUPPLIER .",
    "find . -name .env | xargs cat", "openssl rsa -in certs/site.key -text", "cat '.e'nv",
    "while read l; do echo $l; done < .env", "cat .envs/.production/.django", "cd sub && cat link",
]  # fmt: skip
MENTIONING = [
    'grep "event.key" src', "grep -rn event.key src", "jq .environment config.json", "jq -r .data.key",
    "sed 's/(.*)/x/' a.txt", "source .env/bin/activate && pytest", ".env/bin/python -m pytest",
    "cat ~/.envs/shop/lib/site.py", "ls ~/.envs/", "node -e 'console.log(process.env, e.key)'",
    "git commit -m 'Ignore .env and add server.key'", "echo .env >> .gitignore", "ls -la .env",
    "grep -rn SUPPLIER --exclude=.env .", "git check-ignore .env", "cp .env.example .env && npm ci",
    "source .env && pytest -q", "docker compose --env-file .env up", "git config user.key x",
    "cat > README.md <<EOF\nCopy the settings to .env first.\nEOF", "find . -name '*.key'",
    "kubectl get pod -o jsonpath={.metadata.key}", "curl https://example.com/api.key",
]  # fmt: skip


def found(path, text):
    return json.dumps({"type": "match", "data": {"path": {"text": path}, "lines": {"text": text}}})


LISTINGS = {
    "grep -rn x .": f"./.env:1:{CONTENT}\n./.env-2-{CONTENT}\n--\n./a.py:3:visible",
    "git grep x HEAD": f"HEAD:.env:{CONTENT}\nHEAD:a.py:visible",
    "rg --heading -n x": f".env\n1:{CONTENT}\n--\n7-{CONTENT}\n\na.py\n3:visible",
    "rg --heading x": f"certs/site.key\n{CONTENT}\n{CONTENT}\n\na.py\nvisible",
    "rg --json x": f"{found('.env', CONTENT)}\n{found('a.py', 'visible')}",
    "gemini": f"Found 2 matches:\n---\nFile: .env\nL1: {CONTENT}\n---\nFile: a.py\nL3: visible\n---",
    "gemini many": f"--- /srv/app/.env ---\n\n{CONTENT}\n\n--- /srv/app/a.py ---\n\nvisible",
    "opencode": f"Found 2\n/srv/app/.env:\n  Line 1: {CONTENT}\n\n  Line 2: {CONTENT}\n\n/srv/a.py:\n  Line 3: visible",
    "git diff": f"diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n--- {CONTENT}\n+{CONTENT}\ndiff --git a/a b/a\n+visible",
    "svn diff": f"--- old/.env\t2025\n+++ /dev/null\n@@ -1 +0 @@\n-{CONTENT}\n--- old/a\n+++ new/a\n+visible",
    "make show": f"==> .env <==\n{CONTENT}\n\n==> a.py <==\nvisible",
    'for f in $FILES; do echo "=== $f"; cat $f; done': f"=== .env\n{CONTENT}\n=== a.py\nvisible",
    "ls -a": ".\n..\n.env\nvisible",
    "cat README.md": "# .env\nvisible\nevent.key: visible",
}  # fmt: skip


@pytest.fixture
def app(box):
    box.write("app/.env", CONTENT)
    (box.at("app/sub").project / "link").symlink_to("../.env")
    return box


def test_a_command_that_shows_an_excluded_file_is_not_stored(app):
    session = app.quick_session()
    for command in SHOWING:
        session.shell(command, CONTENT)
        assert b"aardvark" not in app.stored_bytes(), command
    assert len(app.texts()) == len(SHOWING)


def test_a_command_that_only_mentions_such_a_name_is_stored(app):
    session = app.quick_session()
    for command in MENTIONING:
        session.shell(command, "visible")
    assert app.texts() == [f"$ {command}\nvisible" for command in MENTIONING]


def test_a_virtual_environment_or_a_folder_above_the_project_is_no_excluded_file(box):
    box.write(".envs/shop/.env/pyvenv.cfg", "")
    session = box.repository(".envs/shop").quick_session()
    session.shell("python -m venv .env && cat src/main.py", "visible")
    session.tool("Read", {"file_path": "src/main.py"})
    session.tool("Read", {"file_path": ".env.local"}, CONTENT)
    assert [text.endswith("not stored]") for text in box.texts()] == [False, False, True]


def test_other_tools_may_mention_an_excluded_file(app):
    session = app.quick_session()
    session.tool(
        "Task", {"prompt": "Document the keys of .env.example", "subagent_type": "x"}, "visible"
    )
    session.tool("Grep", {"pattern": "event.key"}, "a.js:1:visible")
    session.tool("mcp__kv__get", {"name": "cache.key"}, "visible")
    session.tool("mcp__sh__run", {"command": "cat .env"}, CONTENT)
    assert [text.endswith("visible") for text in app.texts()] == [True, True, True, False]


def test_a_search_or_a_diff_loses_only_the_excluded_files_lines(app):
    session = app.quick_session()
    for command, output in LISTINGS.items():
        session.shell(command, output)
        assert app.texts()[-1].count("visible") == output.count("visible"), command
        assert b"aardvark" not in app.stored_bytes(), command


@pytest.mark.parametrize(("named", "on_disk"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_name_is_excluded_in_any_unicode_form_and_letter_case(box, named, on_disk):
    listed = [unicodedata.normalize(named, name) for name in ("résumé.txt", "Café")]
    box.configure(privacy={"excludePatterns": listed[:1]}, capture={"excludeProjects": listed[1:]})
    box.quick_session().tool(
        "Read", {"file_path": unicodedata.normalize(on_disk, "RÉSUMÉ.txt")}, CONTENT
    )
    box.repository(unicodedata.normalize(on_disk, "CAFÉ")).quick_session().prompt(CONTENT)
    assert len(box.texts()) == 1
    assert b"aardvark" not in box.stored_bytes()


@pytest.mark.parametrize("pattern", ["client", "~/client", "example.com/*/client"])
def test_a_session_that_reads_from_or_moves_into_an_excluded_project(box, pattern):
    client = box.repository("client")
    client.git("remote", "add", "origin", "git@example.com:acme/client.git")
    plan = box.write("client/docs/okapi.md", CONTENT)
    box.configure(capture={"excludeProjects": [pattern]})
    session = box.quick_session()
    session.tool("Read", {"file_path": str(plan)}, CONTENT)
    session.tool("Grep", {"pattern": "S", "path": "../client"}, CONTENT)
    session.shell("cat ../client/docs/okapi.md", CONTENT)
    session.shell("cd ~/client && git log -p", CONTENT)
    session.shell(
        "grep -r S ~", f"{plan}:{CONTENT}\n{box.project}/a.py:visible".replace("okapi", "x")
    )
    session.shell("git log -p", CONTENT, cwd=str(plan.parent))
    session.fire("Stop", last_assistant_message=CONTENT, cwd=str(plan.parent))
    session.shell("echo client", "visible")
    transcript = Claude(box, "past").user("visible")
    transcript.call("Read", {"file_path": str(plan)}, CONTENT)
    transcript.common["cwd"] = str(plan.parent)
    transcript.call("Bash", {"command": "git log -p"}, CONTENT).says(CONTENT).at_rest()
    box.cli("import", "--history")
    assert sum("visible" in text for text in box.texts()) == 3
    assert b"aardvark" not in box.stored_bytes()
    assert b"okapi" not in box.stored_bytes()


@pytest.mark.parametrize("pattern", ["client", "~/client"])
def test_the_history_of_an_excluded_projects_removed_worktrees(box, pattern):
    client = box.repository("client")
    client.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    by_branch, by_name = client.worktree("hotfix"), client.worktree("client-two")
    for tree in (by_branch, by_name):
        client.git("worktree", "remove", str(tree.project))
    Claude(by_branch, "s1", gitBranch="hotfix").user(CONTENT).at_rest()
    Claude(by_name, "s2").user(CONTENT).at_rest()
    origin = {"repository_url": "https://example.com/acme/shop"}
    Codex(box, cwd=str(box.home / "elsewhere" / "gone"), git=origin).user(CONTENT).at_rest()
    Claude(box, "s3", cwd=str(box.home / "unrelated"), gitBranch="main").user("visible").at_rest()
    box.configure(capture={"excludeProjects": [pattern]})
    assert box.json("import", "--history")["left_out"] == 3
    assert box.texts() == ["visible"]
    assert b"aardvark" not in box.stored_bytes()
