"""Real repositories that are cloned, moved, replaced and given other remotes."""

import random
import shutil
from dataclasses import replace

import pytest

from support.transcripts import Claude

ASKED = "Make the CSV importer skip blank rows."
KIT = "https://example.com/acme/kit.git"


def clone(box, name, remote=KIT):
    made = box.repository(name)
    made.git("remote", "add", "origin", remote)
    return made


def begin(box, asked=ASKED, session=None):
    session = box.session(session)
    session.start()
    session.prompt(asked)
    session.edit("importer.py")
    session.end()


def moved(box, name):
    return replace(box, project=box.project.rename(box.home / name))


def found(box, word="importer"):
    return {hit["snippet"] for hit in box.search(word) if hit["kind"] in ("prompt", "note")}


def test_two_products_from_one_starter_kit_are_two_projects(box):
    products = {}
    for name in ("shop", "blog"):
        product = products[name] = clone(box, name)
        assert product.session().start() == ""
        begin(product, f"Build the {name} importer. Never use {name} mocks.")
        product.git("remote", "set-url", "origin", f"https://example.com/me/{name}.git")
    for name, other in (("shop", "blog"), ("blog", "shop")):
        told = products[name].session().start()
        assert f"{name} mocks" in told
        assert other not in told


def test_a_clone_that_gets_its_own_remote_takes_its_sessions_and_notes_along(box):
    shop, blog = clone(box, "shop"), clone(box, "blog")
    for product in (shop, blog):
        begin(product, f"Build the {product.project.name} importer.")
        product.remember(f"The {product.project.name} importer is slow.")
    blog.git("remote", "set-url", "origin", "https://example.com/me/blog.git")
    assert found(shop) == {"Build the shop importer.", "The shop importer is slow."}
    assert found(blog) == {"Build the blog importer.", "The blog importer is slow."}


@pytest.mark.parametrize("remote", [KIT, None])
def test_an_unrelated_repository_at_an_old_path_starts_with_no_memory(box, remote):
    shop = clone(box, "shop") if remote else box.repository("shop")
    shop.git("commit", "-q", "--allow-empty", "-m", "start")
    begin(shop)
    old = moved(shop, "archive")
    shop = box.repository("shop")
    assert shop.session().start() == ""
    shop.git("remote", "add", "origin", "https://example.com/me/new.git")
    begin(shop, "Write another importer.")
    assert (found(old), found(shop)) == ({ASKED}, {"Write another importer."})


@pytest.mark.parametrize("remote", [KIT, None])
def test_a_moved_folder_keeps_its_memory_and_its_open_task(box, remote):
    shop = clone(box, "shop") if remote else box.repository("shop")
    begin(shop, session="s1")
    Claude(shop, "never imported").user("Document the importer.").says("Documented.")
    storefront = moved(shop, "storefront")
    assert ASKED in storefront.cli("handoff").stdout
    assert storefront.json("project", "merge", "shop") == {"moved": 0}
    storefront.cli("import", "--history")
    assert found(storefront) == {ASKED, "Document the importer."}
    assert [one["name"] for one in storefront.json("project", "list")["projects"]] == ["storefront"]


def test_a_moved_folder_keeps_a_store_of_its_own(box):
    box.cli("init")
    begin(box)
    assert found(moved(box, "storefront")) == {ASKED}


@pytest.mark.parametrize("answer", ["merge", "split"])
def test_a_move_that_cannot_be_proved_names_the_command_that_joins(box, answer):
    box.git("commit", "-q", "--allow-empty", "-m", "start")
    begin(box)
    shutil.copytree(box.project, box.home / "storefront", copy_function=shutil.copyfile)
    shutil.rmtree(box.project)
    copy = box.at("storefront")
    told = copy.session().start()
    assert ASKED not in told
    command = told.partition("`cavemem ")[2].partition("`")[0]
    assert command.startswith("project merge")
    assert command in str(copy.problems())
    copy.cli(*command.split() if answer == "merge" else ("project", "split", "."))
    assert found(copy) == ({ASKED} if answer == "merge" else set())
    assert "project merge" not in copy.session().start() + str(copy.problems())


@pytest.mark.parametrize(
    ("folder", "branch", "joins"),
    [
        ("shop-login", "login", True),
        ("shop.worktrees/login", "login", True),
        (".claude-worktrees/shop/login", "login", True),
        ("conductor/workspaces/shop/lima", "login", True),
        ("shop-admin", "main", False),
        ("shop-admin", "other", False),
        ("blog", "login", False),
    ],
)
def test_a_removed_worktree_joins_its_project_only_on_evidence(box, folder, branch, joins):
    shop = box.repository("shop")
    shop.git("commit", "-q", "--allow-empty", "-m", "start")
    shop.git("branch", "login")
    Claude(box, "a", cwd=str(box.home / folder), gitBranch=branch).user(ASKED)
    Claude(shop, "b").user("Hello.")
    box.cli("import", "--history")
    assert found(shop) == ({ASKED} if joins else set())


def test_a_submodule_is_told_of_a_task_that_edited_it_from_its_parent(box):
    core, other = box.repository("app/libs/core"), box.repository("app/libs/other")
    session = box.session()
    session.prompt(ASKED)
    session.edit("libs/core/importer.py")
    assert ASKED in core.session().prompt("continue")
    assert ASKED not in other.session().start()


def test_a_bare_clone_with_worktrees_is_named_after_its_folder(box):
    box.git("commit", "-q", "--allow-empty", "-m", "start")
    box.git("clone", "-q", "--bare", ".", str(box.home / "api/.bare"))
    box.write("api/.git", "gitdir: ./.bare\n")
    box.at("api").git("worktree", "add", "-q", "main")
    begin(box.at("api/main"))
    assert [one["name"] for one in box.json("project", "list")["projects"]] == ["api"]


def test_split_undoes_a_join_for_good_and_travels(box, tmp_path):
    shop, blog = clone(box, "shop"), clone(box, "blog")
    begin(shop)
    begin(blog, "Write the blog importer.")
    other = box.with_env(CAVEMEM_DB_PATH=str(tmp_path / "other.db"))
    other.cli("import", "-", stdin=box.cli("export", "-").stdout)
    assert shop.json("project", "split", "../blog") == {"project": "blog", "moved": 2}
    assert "of its own already" in blog.cli("project", "split", ".", status=1).stderr
    begin(blog, "Test the blog importer.")
    assert found(shop) == {ASKED}
    other.cli("import", "-", stdin=box.cli("export", "-").stdout)
    counts = [(one["name"], one["records"]) for one in other.json("project", "list")["projects"]]
    assert counts == [("blog", 4), ("shop", 2)]


def test_a_name_that_the_user_chose_stays(box):
    begin(box)
    box.cli("project", "rename", "Zoë's shop")
    storefront = moved(box, "storefront")
    begin(storefront, "Test the importer.")
    assert len(storefront.at("elsewhere").search("skip blank", "--project", "Zoë's shop")) == 1
    for bad in ("", "a\nb", "/etc"):
        assert "one line" in storefront.cli("project", "rename", bad, status=1).stderr
    assert (
        "Another project"
        in box.repository("b").cli("project", "rename", "Zoë's shop", status=1).stderr
    )


@pytest.mark.parametrize("forget", ["session", "project"])
@pytest.mark.parametrize("change", ["move before", "move after", "merge", "split"])
def test_what_is_forgotten_stays_so_when_projects_change(box, forget, change):
    shop, blog = clone(box, "shop"), clone(box, "blog", KIT if change == "split" else f"{KIT}/blog")
    Claude(shop, "s1").user(ASKED).says("The wombat rows are skipped.")
    begin(shop, session="s1")
    begin(blog, "Write the blog importer.")
    if change == "move before":
        shop = moved(shop, "storefront")
    elif change == "split":
        blog.cli("project", "split", ".")
    exported = blog.cli("export", "-").stdout
    shop.cli(
        "forget", *(["--session", "s1"] if forget == "session" else ["--project", "."]), "--yes"
    )
    if change == "move after":
        shop = moved(shop, "storefront")
    begin(shop, "Start again.")
    if change == "merge":
        blog.cli("project", "merge", str(shop.project))
    blog.cli("import", "--history")
    blog.cli("import", "-", stdin=exported)
    assert found(blog) == {"Write the blog importer."}
    assert b"wombat" not in box.stored_bytes()


@pytest.mark.parametrize("seed", range(4))
def test_checkouts_share_a_project_exactly_while_their_remotes_match(box, seed):
    """The model: a live checkout sees its own notes, and those of the live ones with its remote."""
    chance, remotes = random.Random(seed), [None, None, KIT, KIT, f"{KIT}/a", f"{KIT}/b"]
    live = {}  # by folder: its remote, and the words that were said there
    for step in range(22):
        free = [name for name in "abcde" if name not in live]
        action = chance.choice(["clone", "clone", "move", "delete", "remote", "remote", "worktree"])
        name = chance.choice(sorted(live)) if live else ""
        if action == "clone" or not live:
            name = chance.choice(free or ["a"])
            shutil.rmtree(box.home / name, ignore_errors=True)
            box.repository(name)
            live[name] = [None, set()]
        if action == "move" and free:
            moved(box.at(name), free[0])
            name, live[free[0]] = free[0], live.pop(name)
        elif action == "delete":
            shutil.rmtree(box.home / name)
            del live[name]
            continue
        here = box.at(name)
        if action in ("clone", "remote"):
            live[name][0] = chance.choice(remotes)
            here.run(["git", "remote", "remove", "origin"])
            if live[name][0]:
                here.git("remote", "add", "origin", live[name][0])
        (here.worktree(f"tree{step}") if action == "worktree" else here).session().prompt(
            f"mark {step}"
        )
        live[name][1].add(f"mark {step}")
        if step % 3 == 0:
            said = set().union(*(words for _, words in live.values()))
            for folder, (remote, own) in live.items():
                sharing = [words for other, words in live.values() if remote and other == remote]
                seen = {hit["snippet"] for hit in box.at(folder).search("mark", "--limit", "50")}
                assert seen & said == own.union(*sharing), (step, folder)
