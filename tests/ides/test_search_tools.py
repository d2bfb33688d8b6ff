"""An excluded file's lines stay out of each real IDE's own search tool, and the other lines stay."""

import pytest

from rig import DRIVERS
from rig.model import OwnTool, Say

pytestmark = pytest.mark.ide
SEARCHES = {
    "gemini-cli": OwnTool("grep_search", {"pattern": "SUPPLIER", "context": 1}),
    "qwen-code": OwnTool("grep_search", {"pattern": "SUPPLIER"}),
    "opencode": OwnTool("grep", {"pattern": "SUPPLIER"}),
    "copilot-cli": OwnTool("grep", {"pattern": "SUPPLIER", "output_mode": "content", "-A": 1}),
}


@pytest.mark.parametrize("ide", SEARCHES)
def test_the_model_sees_the_line_and_the_store_does_not(box, ide):
    box.write("app/certs/site.key", "SUPPLIER=aardvark\n\nSUPPLIER_2=aardvark\nOTHER=aardvark\n")
    box.write("app/a.py", "SUPPLIER = visible\n")
    box.write("app/z.py", "SUPPLIER = visible\n")
    box.cli("install", "--ide", ide)
    run = DRIVERS[ide].run(box, "Find the supplier.", [SEARCHES[ide], Say("Found it.")])
    assert "aardvark" in run.results[0]
    box.cli("import", "--history")
    assert [text.count("visible") for text in box.texts() if "visible" in text] == [2]
    assert b"aardvark" not in box.stored_bytes()
