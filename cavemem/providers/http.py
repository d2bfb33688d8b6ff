"""Posting JSON to a model service, and telling its failures apart."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from cavemem.plugin.providers import ProviderError, Remedy

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LEAST_WAIT = 0.1  # seconds; any wait tells the caller that a limit is at fault, not its text
_NO_CREDIT = ("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded")
_TOO_LONG = (
    "context_length",
    "context length",
    "too long",
    "maximum context",
    "context_size",
    "context size",
)
_UNKNOWN_MODEL = (
    "model not exist",
    "supported api model names",
    "model_not_found",
    "invalid model",
)


class Refusal(ProviderError):
    """An error that the service answered with, and what it says about our request."""

    lacks_route = False  # the service has nothing at that address
    lacks_json_mode = False


def address(base: str, path: str, bare: str = "") -> str:
    """People give the host, the base or the full address. `bare` is the base's usual path."""
    base = base.rstrip("/").removesuffix(path)
    return base + ("" if urlsplit(base).path else bare) + path


def ollama_host(endpoint: str) -> str:
    """Its own routes are beside the `/v1` that people know from its OpenAI-compatible ones."""
    host = (endpoint or "http://localhost:11434").rstrip("/")
    for ending in ("/chat/completions", "/embeddings", "/chat", "/embed", "/v1", "/api"):
        host = host.removesuffix(ending)
    return host


def post(url: str, key: str, body: object, timeout: float, codes: Mapping[str, Remedy] = {}) -> Any:
    """`codes` are a service's own error codes, which say more than the HTTP status."""
    return _request("POST", url, key, body, timeout, codes)


def shutdown_day(base: str, key: str, model: str, timeout: float) -> str:
    """The day on which a service with OpenAI's routes withdraws the model, if it names one."""
    match _request("GET", address(base, "/models", "/v1"), key, None, timeout, {}):
        case {"data": list(models)}:
            for listed in models:
                if isinstance(listed, dict) and listed.get("id") == model:
                    return str(listed.get("shutdown_date") or "")[:10]
    return ""


def _request(
    method: str, url: str, key: str, body: object, timeout: float, codes: Mapping[str, Remedy]
) -> Any:
    import httpx2

    host = urlsplit(url).hostname
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        reply = httpx2.request(
            method,
            url,
            json=body,
            headers=headers,
            timeout=timeout,
            trust_env=host not in _LOOPBACK,
        )
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise ProviderError(f"Cannot reach {host}: {type(error).__name__}.", "retry") from None
    try:
        data = reply.json()
    except ValueError:
        data = None
    error_ = data.get("error") if isinstance(data, dict) else None
    if reply.is_success and not error_:
        return data
    named = error_ if isinstance(error_, dict) else {}
    code = str(named.get("code") or "")[:40]
    has_no_credit = code.endswith(_NO_CREDIT) or named.get("type") == "insufficient_quota"
    named_wait = reply.headers.get("Retry-After", "")
    wait = _LEAST_WAIT if reply.status_code == 429 else 0
    # The service's own words are left out: they may quote the key or the text.
    refusal = Refusal(
        f"{host} answered {reply.status_code}" + (f" (code {code})." if code else "."),
        "stop" if has_no_credit else codes.get(code) or _remedy(reply.status_code, reply.text),
        max(wait, float(named_wait) if named_wait.isdecimal() else 0),
    )
    said = reply.text.lower()
    refusal.lacks_route = reply.status_code in (404, 405) and "model" not in said
    refusal.lacks_json_mode = reply.status_code in (400, 422) and "response_format" in said
    raise refusal


def _remedy(status: int, text: str) -> Remedy:
    if status in (401, 402, 403, 404):
        return "stop"
    said = text.lower()
    if status in (408, 409, 429):
        return "retry"
    if status == 413 or any(cue in said for cue in _TOO_LONG):  # some llama.cpp versions answer 500
        return "shorten"
    if status >= 500:
        return "retry"
    return "stop" if any(cue in said for cue in _UNKNOWN_MODEL) else "skip"
