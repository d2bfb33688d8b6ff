"""Making a module look like an installed plugin."""


def add_plugin(box, module, source=None):
    name = module.partition(".")[0]
    if source is not None:
        box.write(f"site/{module}.py", source)
    box.write(
        f"site/{name}-1.0.dist-info/METADATA",
        f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
    )
    box.write(f"site/{name}-1.0.dist-info/entry_points.txt", f"[cavemem]\n{name} = {module}\n")
    return box.with_env(PYTHONPATH=str(box.home / "site"))
