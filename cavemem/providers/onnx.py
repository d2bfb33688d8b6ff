"""A sentence-embedding model run on onnxruntime, from Hugging Face or a folder."""

import atexit
import os
import threading
from collections.abc import Sequence
from typing import Any

from cavemem.plugin.providers import ProviderError

THREADS = 2  # it shares a laptop with the user's work
_MAX_TOKENS = 256
_MAX_LOAD_SECONDS = 30
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
# Each library reads its switch when it is imported. Without the first, onnxruntime makes up an id
# for the device and queues events for Microsoft.
_NO_TELEMETRY = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK")


class Onnx:
    def __init__(self, model: str, is_public: bool = False) -> None:
        """For a public model, the user's Hugging Face token is not sent."""
        os.environ.update(dict.fromkeys(_NO_TELEMETRY, "1"))
        self._token = False if is_public else None
        self.id = model
        self._folder = (
            os.path.expanduser(model) if model.startswith("~") or os.path.isabs(model) else ""
        )

    def fetch(self) -> None:
        if self._folder or all(self._paths()):
            return
        from huggingface_hub import hf_hub_download

        failures = []
        for names in ((_TOKENIZER,), _WEIGHTS):
            for name in names:
                try:
                    hf_hub_download(self.id, name, token=self._token)
                    break
                except Exception as error:  # the hub's client has many kinds
                    failures.append(type(error).__name__)
            else:
                raise ProviderError(
                    f"Cannot download {self.id} ({failures[-1]}). Check the network and embedding.model.",
                    "retry",
                )

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        import numpy as np

        with _LOADING:
            if self.id not in _LOADED:
                _LOADED[self.id] = self._load()
        tokenizer, session = _LOADED[self.id]
        wanted = {entry.name for entry in session.get_inputs()}
        found = []
        # One at a time: padding wastes work, and would make a vector depend on its batch.
        for text in texts:
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            states = session.run(None, {name: feed[name] for name in wanted})[0][0]
            found.append((states.mean(0) if states.ndim == 2 else states).tolist())
        return found

    def _paths(self) -> tuple[str | None, str | None]:
        return self._find(_TOKENIZER), next(filter(None, map(self._find, _WEIGHTS)), None)

    def _find(self, name: str) -> str | None:
        if self._folder:
            path: object = os.path.join(self._folder, name)
        else:
            from huggingface_hub import try_to_load_from_cache

            path = try_to_load_from_cache(self.id, name)
        return path if isinstance(path, str) and os.path.isfile(path) else None

    def _load(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # on Windows, or if the caller imported it first
        vocabulary, weights = self._paths()
        if not (vocabulary and weights):
            raise ProviderError(
                f"The model {self.id} is not on this machine. Run `cavemem reindex`.", "stop"
            )
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = THREADS, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return tokenizer, onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


_LOADED: dict[str, tuple[Any, Any]] = {}  # a server embeds many queries
_LOADING = threading.Lock()
# A program that ends while onnxruntime loads a model in another thread may crash.
atexit.register(_LOADING.acquire, timeout=_MAX_LOAD_SECONDS)
