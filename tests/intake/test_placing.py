"""Which checkout a folder is, and which remotes are one repository."""

import pytest

from cavemem.base.remotes import address_of, is_same_repository
from cavemem.store.placing import Checkout, Claim, place

KIT, OWN = "example.com/kit ssh:22", "example.com/own ssh:22"
NEW = 0
SSH_CONFIG = """\ufeff# work
Include conf.d/*
Host gitlab-home *.lab !skip.lab\r
    HostName = GitLab.com\r
Host *
    User git
"""


def known(path, born=0, address="", project=1, **more):
    return Checkout(path, born, address, project=project, id=hash((path, born)), **more)


A, A_KIT, B_KIT = known("/a", 7), known("/a", 7, KIT), known("/b", 8, KIT)


@pytest.mark.parametrize(
    ("seen", "stored", "gone", "same", "project", "doubt"),
    [
        pytest.param(Checkout("/a", 7), [A], [], A, 1, 0, id="unchanged"),
        pytest.param(Checkout("/z", 7), [A], [A], A, 1, 0, id="moved"),
        pytest.param(Checkout("/z", 7, OWN), [A_KIT], [A_KIT], A_KIT, 1, 0, id="moved, with a new remote"),
        pytest.param(Checkout("/z", 7), [A], [], None, NEW, 1, id="copied with its stamp"),
        pytest.param(Checkout("/z", 7), [A, known("/b", 7, project=2)], [A], None, NEW, 2, id="a copied stamp proves no move"),
        pytest.param(Checkout("/z", 9, first_commit="c"), [known("/a", 7, first_commit="c")], [], None, NEW, 1, id="copied without its stamp"),
        pytest.param(Checkout("/z"), [known("/a")], [known("/a")], None, NEW, 1, id="a plain folder, perhaps renamed"),
        pytest.param(Checkout("/a", 9), [A], [A], None, NEW, 0, id="another repository at its path"),
        pytest.param(Checkout("/a", 9), [A_KIT], [A_KIT], None, NEW, 0, id="git init where a clone was"),
        pytest.param(Checkout("/a", 9, KIT), [A_KIT], [A_KIT], None, 1, 0, id="cloned again"),
        pytest.param(Checkout("/a", 9), [known("/a")], [], known("/a"), 1, 0, id="git init in a plain folder"),
        pytest.param(Checkout("/b", 8, KIT), [A_KIT], [], None, 1, 0, id="a second clone"),
        pytest.param(Checkout("/a", 7, OWN), [A_KIT], [], A_KIT, 1, 0, id="the only clone gets a new remote"),
        pytest.param(Checkout("/b", 8, OWN), [A_KIT, B_KIT], [], B_KIT, NEW, 0, id="one of two gets a new remote"),
        pytest.param(Checkout("/b", 8), [A_KIT, B_KIT], [], B_KIT, NEW, 0, id="one of two drops its remote"),
        pytest.param(Checkout("/b", 8, OWN), [A_KIT, B_KIT], [A_KIT], B_KIT, NEW, 1, id="and the other is gone"),
        pytest.param(Checkout("/a", 7, OWN), [A, known("/c", 5, OWN, 2)], [], A, 2, 0, id="it gets another project's remote"),
        pytest.param(Checkout("/b", 8, OWN), [A_KIT, B_KIT._replace(is_pinned=True)], [], B_KIT._replace(is_pinned=True), 1, 0, id="the user has joined them"),
        pytest.param(Checkout("/c", 5, KIT), [B_KIT._replace(project=2), A_KIT], [], None, 1, 0, id="after a split"),
        pytest.param(Checkout("/a"), [A_KIT], [A_KIT, Checkout("/a")], A_KIT, 1, 0, id="a transcript of a deleted folder"),
    ],
)  # fmt: skip
def test_placing(seen, stored, gone, same, project, doubt):
    assert place(seen, stored, [], lambda one: one not in gone) == (same, project, doubt)


@pytest.mark.parametrize(
    ("seen", "claim", "project"),
    [
        (Checkout("/a", 7, KIT), Claim(3, remotes=["example.com/kit"]), 3),
        (Checkout("/a", 7), Claim(3, paths=["/a"]), 3),
        (Checkout("/a", 7, OWN), Claim(3, ["/a"], ["example.com/kit"]), NEW),
        (Checkout("/a", 7), Claim(3, ["/a"], ["example.com/kit"]), NEW),
        (Checkout("/src/shop", 7), Claim(3, name="shop"), 3),
    ],
)
def test_what_another_machine_or_tool_has_said(seen, claim, project):
    assert place(seen, [], [claim], lambda one: True).project == project


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("https://gitlab.com/acme/api.git", "git@gitlab-home:acme/api.git", True),
        ("https://gitlab.com/acme/api", "ssh://git@x.lab/acme/api", True),
        ("https://gitlab.com/acme/api", "git@skip.lab:acme/api", False),
        ("https://github.com/acme/api", "git@included:acme/api", True),
        ("git@github.com:acme/api", "ssh://git@ssh.github.com:443/acme/api.git", True),
        ("https://org@dev.azure.com/org/proj/_git/api", "git@ssh.dev.azure.com:v3/org/proj/api", True),
        ("https://org.visualstudio.com/proj/_git/api", "https://dev.azure.com/org/proj/_git/api", True),
        ("https://gitlab.com/acme/api", "https://github.com/acme/api", False),
        ("https://git.example/acme/api", "ssh://git@git.example:2222/acme/api", True),
        ("ssh://git@git.example:2222/acme/api", "ssh://git@git.example:2223/acme/api", False),
        ("https://git.example/acme/api", "https://git.example:8443/acme/api", False),
        ("https://git.example/acme/api", "https://git.example:443/acme/api", True),
        ("../api", "../api", False),
    ],
)  # fmt: skip
def test_whether_two_remotes_are_one_repository(box, one, other, is_same):
    box.write(".ssh/config", SSH_CONFIG)
    box.write(".ssh/conf.d/work", "Host included\nHostname github.com\n")
    assert is_same_repository(address_of(one), address_of(other)) == is_same
