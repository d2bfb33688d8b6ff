"""The built-in language models, which speak OpenAI's chat completions, or Ollama's own chat."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cavemem.plugin.providers import LanguageModel, Provider, ProviderConfig, ProviderError, Remedy
from cavemem.plugin.specs import hookimpl
from cavemem.providers import http

OPENAI_MODEL = "gpt-6-luna"
_ANY_OBJECT = {
    "type": "json_schema",
    "json_schema": {"name": "reply", "schema": {"type": "object"}},
}
_ROUTE = "/chat/completions"
_CONTEXT_SIZES = (8192, 16_384, 32_768)
_BYTES_PER_TOKEN = 2  # paths and hashes take many tokens
_REPLY_TOKENS = 2000

# Zhipu answers 429 for an unpaid balance or a spent quota too, which no retry mends.
_ZHIPU_CODES: dict[str, Remedy] = {
    **dict.fromkeys(("1302", "1303", "1305"), "retry"),
    **dict.fromkeys(("1000", "1001", "1002", "1003", "1004", "1113", "1211"), "stop"),
    **dict.fromkeys(("1304", "1308", "1309", "1310"), "stop"),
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
    usual_path: str = ""  # tried first if `base` is only a host

    def complete(self, instructions: str, text: str, timeout: float) -> str:
        body = {
            "model": self.model,
            "messages": _messages(instructions, text),
            "response_format": {"type": "json_object"},
            **self.options,
        }
        for _ in range(2):  # DeepSeek's JSON mode sometimes answers with nothing
            match self._post(body, timeout):
                # Only llama.cpp gives timings. It keeps to JSON only if it has a schema.
                case {"timings": _, "choices": [{"message": {"content": str(content)}}, *_]} if (
                    not content.lstrip().startswith("{")
                    and body.get("response_format") != _ANY_OBJECT
                ):
                    body["response_format"] = _ANY_OBJECT
                case {"choices": [{"message": {"content": str(content)}}, *_]} if content.strip():
                    return content
        raise ProviderError(f"{self.model} gave an empty reply.", "skip")

    def shutdown_day(self, timeout: float) -> str:
        if not self.usual_path:  # only OpenAI's list of models has such dates
            return ""
        return http.shutdown_day(self.base.removesuffix(_ROUTE), self.key, self.model, timeout)

    def _post(self, body: dict[str, Any], timeout: float, usual_path: str | None = None) -> Any:
        usual_path = self.usual_path if usual_path is None else usual_path
        url = http.address(self.base, _ROUTE, usual_path)
        try:
            return http.post(url, self.key, body, timeout, self.codes)
        except http.Refusal as refusal:
            # LM Studio has no such mode. The instructions ask for JSON too.
            if refusal.lacks_json_mode and body.pop("response_format", None):
                return self._post(body, timeout, usual_path)
            if refusal.lacks_route and url != http.address(self.base, _ROUTE):
                return self._post(body, timeout, usual_path="")
            raise


@dataclass(frozen=True)
class Ollama:
    """Only its own route takes the size of the context. By default it cuts the text off silently."""

    host: str
    model: str
    key: str = field(repr=False)

    def complete(self, instructions: str, text: str, timeout: float) -> str:
        needed = len((instructions + text).encode()) // _BYTES_PER_TOKEN + _REPLY_TOKENS
        # Each other size makes it load the model again, so there are only a few.
        size = next((size for size in _CONTEXT_SIZES if size >= needed), _CONTEXT_SIZES[-1])
        body = {
            "model": self.model,
            "messages": _messages(instructions, text),
            "stream": False,
            "format": "json",
            "think": False,  # or a model that can would think for longer than a tool call waits
            "options": {"num_ctx": size},
        }
        try:
            reply = http.post(f"{self.host}/api/chat", self.key, body, timeout)
        except http.Refusal as refusal:
            if not refusal.lacks_route:
                raise
            # A proxy may pass on only the OpenAI-compatible routes.
            return Chat(f"{self.host}/v1", self.model, self.key).complete(
                instructions, text, timeout
            )
        match reply:
            case {"message": {"content": str(content)}} if content.strip():
                return content
        raise ProviderError(f"{self.model} gave an empty reply.", "skip")


def _messages(instructions: str, text: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]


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
    base, options = config.endpoint or "https://api.openai.com/v1", {}
    if not (config.model or config.endpoint):
        options = {"reasoning_effort": "none"}  # or it thinks for longer than a tool call waits
    key = _key(config, "OPENAI_API_KEY")
    return Chat(base, config.model or OPENAI_MODEL, key, options, usual_path="/v1")


def _ollama(config: ProviderConfig) -> Ollama:
    return Ollama(http.ollama_host(config.endpoint), config.model or "llama3.2", config.key)


@hookimpl
def cavemem_language_models() -> Iterator[Provider[LanguageModel]]:
    yield Provider("zhipu", _zhipu, ("CC_MEM_ZHIPU_API_KEY", "ZHIPU_API_KEY"))
    yield Provider("deepseek", _deepseek, ("DEEPSEEK_API_KEY",))
    yield Provider("openai", _openai, ("OPENAI_API_KEY",))
    yield Provider("ollama", _ollama)
