"""What is masked, and what stays. The samples are model-written."""

import contextlib
import json

import pytest

from cavemem.privacy import rules, token_rules
from cavemem.privacy.secrets import mask
from support import fakes, secret_forms, stores

RULES = [
    rules.IN_URLS,
    rules.IN_OTHER_SCRIPTS,
    *rules.IN_CONTEXT,
    *token_rules.OF_VENDORS,
    *token_rules.IN_CONTEXT,
]
SEEDS = range(5)


def test_each_rule_finds_its_own_example():
    for rule in RULES:
        sample = secret_forms.filled(rule.example)
        assert list(rule.find(sample.text)), rule.example
        assert not sample.leaks_into(mask(sample.text)), rule.example


@pytest.mark.parametrize("name", ["forms", "tokens"])
def test_every_sample_is_masked_whole_and_once(name):
    for seed in SEEDS:
        for sample in secret_forms.load(name, seed):
            masked = mask(sample.text)
            assert not sample.leaks_into(masked), sample.template
            assert mask(masked) == masked, sample.template


def test_a_secret_is_masked_among_other_lines_and_with_windows_line_ends():
    for sample in secret_forms.load("forms"):
        text = f"Ran 3 checks → done\n\n{sample.text}\n\nThat is all.\n".replace("\n", "\r\n")
        masked = mask(text)
        assert not sample.leaks_into(masked), sample.template
        assert masked.startswith("Ran 3 checks") and masked.endswith("That is all.\r\n"), (
            sample.template
        )


@pytest.mark.parametrize("around", ["use {} here", '"id": "{}"', "line\\n{}", "a%20{}", "({})."])
def test_a_vendors_token_needs_no_context(around):
    for sample in secret_forms.load("tokens"):
        assert not sample.leaks_into(mask(around.format(sample.text))), sample.template


def test_code_placeholders_hashes_and_prose_stay():
    for seed in SEEDS:
        for sample in secret_forms.load("harmless", seed):
            assert mask(sample.text) == sample.text


@pytest.mark.parametrize("spooled", [False, pytest.param(True, marks=pytest.mark.real)])
def test_no_sample_reaches_the_disk_or_the_next_briefing(box, spooled):
    samples = secret_forms.load("forms") + secret_forms.load("tokens")
    session = box.quick_session()
    session.prompt("Deploy the shop")
    # Each hook that meets the lock waits a moment, so the spool gets a part of the samples.
    with stores.write_lock(box) if spooled else contextlib.nullcontext():
        for number, sample in enumerate(samples[::12] if spooled else samples):
            if number % 2:
                session.shell(sample.text, "failed", code=1)
            else:
                session.shell("make", sample.text, code=1)
        written = box.stored_bytes().decode("latin-1")
    told = box.session().prompt("continue")
    assert "Deploy the shop" in told
    assert len(box.texts()) > len(samples) // 12
    written += told + box.stored_bytes().decode("latin-1")
    # Six characters would now and then occur by chance among so many ids.
    assert [
        s.template for s in samples if any(one[:9] in written for one in s.secrets if len(one) > 8)
    ] == []


def test_a_note_about_tokens_and_a_prompt_with_a_placeholder_are_kept_whole(box):
    prompt = "Connect with ssh -i <private key> host, and restart the queue"
    box.remember("The token is HS256-signed")
    box.session().prompt(prompt)
    assert box.texts() == ["The token is HS256-signed", prompt]


def test_the_users_own_patterns(box):
    patterns = [r"ACME-\d{6}", r"pin (?P<secret>\d{4})"]
    box.cli("config", "set", "privacy.secretPatterns", json.dumps(patterns))
    box.session().prompt("Use ACME-481516 with pin 2342")
    assert box.texts() == ["Use [redacted secret] with pin [redacted secret]"]
    assert "Refused" in box.cli("remember", "It is ACME-481516", status=1).stderr
    assert b"481516" not in box.stored_bytes()


@pytest.mark.parametrize("bad", ["(", "x*", "(a+)+$", "((a|aa))*b"])
def test_an_unusable_pattern_is_refused_and_costs_neither_the_event_nor_the_others(box, bad):
    refusal = box.cli("config", "set", "privacy.secretPatterns", json.dumps([bad]), status=1)
    assert "regular expressions" in refusal.stderr
    box.configure(privacy={"secretPatterns": [bad, r"ACME-\d{6}"]})
    box.quick_session().prompt(f"{'a' * 60}! ACME-481516")
    assert box.texts() == [f"{'a' * 60}! [redacted secret]"]


def test_a_pattern_with_a_single_backslash_still_applies_though_the_file_is_broken(box):
    box.write(".cavemem/settings.json", r'{"privacy": {"secretPatterns": ["ACME-\d{6}"]}}')
    box.with_env(PATH="").quick_session().prompt("Use ACME-481516")
    assert box.texts() == ["Use [redacted secret]"]


def test_a_key_in_the_margin_of_long_output_is_not_kept_by_half(box):
    body = "\n".join(fakes.noise(64 + line)[:64] for line in range(200))
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"
    box.quick_session().shell("make", key * 5)
    assert not any(line.encode() in box.stored_bytes() for line in body.split())
