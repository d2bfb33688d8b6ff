import shutil

import pytest

from cavemem.base.remotes import normalise_remote


def test_subfolders_and_worktrees_share_and_namesakes_do_not(box):
    api = box.repository("a/api")
    sharing = [api, api.at("a/api/web"), api.worktree("a/api-fix")]
    namesake = box.repository("b/api")
    for n, place in enumerate([*sharing, namesake]):
        place.session().prompt(f"marker number{n}")
    assert [len(place.search("marker")) for place in sharing] == [3, 3, 3]
    assert [hit["snippet"] for hit in namesake.search("marker")] == ["marker number3"]
    assert len(box.search("marker", "--all-projects")) == 4
    assert [place.git("status", "--ignored", "--short") for place in sharing] == ["", "", ""]
    assert "Give a path" in box.cli("search", "marker", "--project", "api", status=1).stderr
    assert len(box.search("marker", "--project", "../a/api")) == 3


def test_clones_of_one_remote_share(box):
    clone = box.repository("clone")
    box.git("remote", "add", "origin", "https://dev:hunter2@example.com/Team/app.git")
    clone.git("remote", "add", "origin", "git@example.com:team/app")
    box.session().prompt("marker")
    assert clone.search("marker")
    assert b"hunter2" not in box.stored_bytes()


def test_a_new_remote_keeps_the_memory_but_another_clone_in_its_place_does_not(box):
    box.git("remote", "add", "origin", "https://example.com/team/app")
    box.session().prompt("marker")
    box.git("remote", "set-url", "origin", "https://example.com/team/renamed")
    assert box.search("marker")
    shutil.rmtree(box.project)
    box.repository("app").git("remote", "add", "origin", "https://example.com/stranger/app")
    assert box.search("marker") == []


def test_an_agents_cd_does_not_move_its_work(box):
    other = box.repository("other")
    box.session().shell("ls", "marker", cwd=str(other.project))
    assert box.search("marker")
    assert other.search("marker") == []


def test_a_home_kept_in_git_is_not_one_project(box):
    box.repository(".")
    box.at("one").session().prompt("marker")
    assert box.at("one").search("marker")
    assert box.at("two").search("marker") == []


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("ssh://git@Example.com:2222/team/app.git/", "example.com/team/app"),
        ("example.com:team/app.git", "example.com/team/app"),
        ("../app", ""),
        ("C:\\src\\app", ""),
        ("file:///srv/app.git", ""),
    ],
)
def test_remotes(url, normal):
    assert normalise_remote(url) == normal
