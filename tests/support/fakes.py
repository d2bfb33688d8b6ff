"""Fake secrets, built at run time so that none stands in the source."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


def github_token():
    return "gh" + "p_" + noise(36)


def secrets():
    """Pairs of a text, and the part of it that must not be stored."""
    value, block = noise(32), "PRIVATE " + "KEY-----"
    whole = [
        github_token(),
        "AK" + "IA" + noise(16, string.ascii_uppercase),
        "sk-" + "ant-api03-" + noise(60),
        "sk-" + noise(48),
        "sk_" + "live_" + noise(24),
        "xox" + "b-" + noise(30),
        "AI" + "za" + noise(35),
        "glp" + "at-" + noise(20),
        "hf" + "_" + noise(34),
        ".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(30), noise(40)]),
    ]
    around = [
        "-----BEGIN RSA " + block + "\n{}\n-----END RSA " + block,
        "postgres://app:{}@db.example.com/app",
        "Authorization: Bearer {}",
        "export DB_PASSWORD={}",
        '{{"api_key": "{}"}}',
        '{{\\"client_secret\\": \\"{}\\"}}',
        "aws_secret_access_key = {}",
        "curl -u deploy:{} https://example.com",
        "https://example.com/?access_token={}&page=2",
        "deploy --token {}",
        "the password is {}",
    ]
    return [(f"use {key} here", key) for key in whole] + [(t.format(value), value) for t in around]


def card_number():
    return " ".join(["42" * 2] * 4)


def ssn():
    return "-".join(["123", "45", "6789"])
