"""Whether an optional extra is installed, without importing it."""

from cavemem.base.settings import Settings


def why_no_vectors(settings: Settings) -> str:
    """Empty if semantic search is switched on, and its packages are there."""
    provider = settings["embedding.provider"]
    if provider == "none":
        return "embedding.provider is none"
    from importlib.machinery import PathFinder  # hooks come here only while no worker runs

    needed = (
        ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
        if provider == "local"
        else ("numpy",)
    )
    if not all(PathFinder.find_spec(name) for name in needed):
        return 'the semantic extra is not installed; reinstall with ".[semantic]"'
    return ""
