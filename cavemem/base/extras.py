"""Whether an optional extra is installed, without importing it."""

from cavemem.base.settings import Settings


def why_no_vectors(settings: Settings) -> str:
    """Empty if semantic search is switched on, and its packages are there."""
    provider = settings["embedding.provider"]
    if provider == "none":
        return "embedding.provider is none"
    from importlib.machinery import PathFinder  # it costs a hook 0.3 ms

    needed = (
        ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
        if provider == "local"
        else ("numpy",)
    )
    missing = [name for name in needed if not PathFinder.find_spec(name)]
    if missing == ["onnxruntime"]:  # the extra leaves it out where it has no build
        return "onnxruntime has no build for this Python here; reinstall with `--python 3.13`"
    if missing:
        return 'the semantic extra is not installed; reinstall with ".[semantic]"'
    return ""
