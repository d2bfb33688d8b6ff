"""The built-in language models, which all speak OpenAI's chat completions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cavemem.plugin.providers import LanguageModel, Provider, ProviderConfig, ProviderError, Remedy
from cavemem.plugin.specs import hookimpl
from cavemem.providers import http

# Zhipu answers 429 for an unpaid balance or a spent quota too, which no retry mends.
_ZHIPU_CODES: dict[str, Remedy] = {
    **dict.fromkeys(("1302", "1303", "1305"), "retry"),
    **dict.fromkeys(("1000", "1001", "1002", "1003", "1004", "1113", "1211"), "stop"),
    **dict.fromkeys(("1304", "1308", "1310"), "stop"),
    "1301": "skip",
    "1261": "shorten",
}


@dataclass(frozen=True)
class Chat:
    base: str
    model: str
    key: str = field(repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)
    codes: Mapping[str, Remedy] = field(default_factory=dict)

    def complete(self, instructions: str, text: str, timeout: float) -> str:
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": text},
            ],
            "response_format": {"type": "json_object"},
            **self.options,
        }
        url = http.address(self.base, "/chat/completions")
        for _ in range(2):  # DeepSeek's JSON mode sometimes answers with nothing
            match http.post(url, self.key, body, timeout, self.codes):
                case {"choices": [{"message": {"content": str(content)}}, *_]} if content.strip():
                    return content
        raise ProviderError(f"{self.model} gave an empty reply.", "skip")


def _key(config: ProviderConfig, variable: str) -> str:
    """A service of the user's own may need none."""
    if not (config.key or config.endpoint):
        raise ProviderError(
            f"There is no API key. Set {variable}, or the llm.apiKey setting.", "stop"
        )
    return config.key


def _zhipu(config: ProviderConfig) -> Chat:
    model = config.env.get("CC_MEM_ZHIPU_MODEL") or config.model or "glm-4-flash-250414"
    base = config.endpoint or "https://open.bigmodel.cn/api/paas/v4"
    return Chat(base, model, _key(config, "ZHIPU_API_KEY"), {"temperature": 0.2}, _ZHIPU_CODES)


def _deepseek(config: ProviderConfig) -> Chat:
    options = {"thinking": {"type": "disabled"}, "max_tokens": 2000}
    base = config.endpoint or "https://api.deepseek.com"
    return Chat(base, config.model or "deepseek-flash", _key(config, "DEEPSEEK_API_KEY"), options)


def _openai(config: ProviderConfig) -> Chat:
    base = config.endpoint or "https://api.openai.com/v1"
    return Chat(base, config.model or "gpt-4o-mini", _key(config, "OPENAI_API_KEY"))


def _ollama(config: ProviderConfig) -> Chat:
    base = http.address(config.endpoint or "http://localhost:11434", "", bare="/v1")
    return Chat(base, config.model or "llama3.2", config.key)


@hookimpl
def cavemem_language_models() -> Iterator[Provider[LanguageModel]]:
    yield Provider("zhipu", _zhipu, ("CC_MEM_ZHIPU_API_KEY", "ZHIPU_API_KEY"))
    yield Provider("deepseek", _deepseek, ("DEEPSEEK_API_KEY",))
    yield Provider("openai", _openai, ("OPENAI_API_KEY",))
    yield Provider("ollama", _ollama)
