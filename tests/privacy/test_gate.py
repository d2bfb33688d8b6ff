import pytest
from hypothesis import given
from hypothesis import strategies as st

from cavemem.privacy.excluded import Exclusions
from cavemem.privacy.secrets import mask
from cavemem.privacy.spans import drop_private
from support import fakes


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private> b", "a  b"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>x\ny", "a "),
        ("a <PRIVATE>x</Private > b", "a  b"),
        ('a <private reason="hr">x</private> b <private>y</private>', "a  b "),
        ("a <private\n  to=me>x</private> b", "a  b"),
        (
            "ssh -i <private key> host, then <private ip address>",
            "ssh -i <private key> host, then <private ip address>",
        ),
        ("ssh -i <private key> host <private>x", "ssh -i <private key> host "),
        ("a <private for now>x</private> b", "a  b"),
        ("List<PrivateKey> and <private-link>", "List<PrivateKey> and <private-link>"),
    ],
)
def test_private_spans(text, kept):
    assert drop_private(text) == kept


@pytest.mark.parametrize("case", range(len(fakes.secrets())))
def test_secrets_are_masked(case):
    text, secret = fakes.secrets()[case]
    masked = mask(text)
    assert secret[-12:] not in masked
    assert "[redacted" in masked
    assert mask(masked) == masked


@given(st.text(), st.text())
def test_a_key_is_masked_whatever_surrounds_it(before, after):
    assert fakes.github_token() not in mask(before + fakes.github_token() + after)


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("**/.env*", "/a/.env.local", True),
        ("**/.env*", "/a/process.env", False),
        ("secrets/", "/a/secrets/deep/x.txt", True),
        ("secrets/**", "/a/mysecrets/x.txt", False),
        ("*.pem", "C:\\keys\\Site.PEM", True),
        ("config/*.yml", "/a/config/sub/x.yml", False),
        ("key[0-9].txt", "/a/key7.txt", True),
    ],
)
def test_patterns_match_as_in_gitignore(pattern, path, covered):
    assert Exclusions([pattern]).covers(path) == covered
