"""The models whose services have announced their end, from OpenAI's list of deprecations."""

import re

_LAST_DAYS = {
    "2026-10-23": "gpt-3.5-turbo gpt-4 gpt-4-turbo gpt-4.1-nano o1 o1-pro o3-mini o4-mini",
    "2026-12-11": "gpt-5 gpt-5-mini gpt-5-nano gpt-5-pro o3 o3-pro",
    "2027-01-14": "gpt-4o gpt-4o-mini gpt-4.1 gpt-4.1-mini",
}


def shutdown_day(provider: str, model: str, endpoint: str) -> str:
    """Empty if none is known. Another service may go on offering a model of the same name."""
    if provider != "openai" or (endpoint and "api.openai.com" not in endpoint):
        return ""
    family = re.sub(r"-(?:\d{4}-\d\d-\d\d|\d{4})$", "", model)
    return next((day for day, models in _LAST_DAYS.items() if family in models.split()), "")
