"""A turn of real work, which ends before its answer."""

from rig import DRIVERS
from rig.model import Shell

REQUEST = "Round the invoice totals half up."
REMARK = "The cause is float rounding, so I am switching to Decimal."
FAILING_TEST = """import unittest
class Totals(unittest.TestCase):
    def test_half_up(self):
        self.assertEqual(round(2.675, 2), 2.68)
"""
TOLD = [REQUEST, REMARK, "invoice.py", "`python3 -m unittest` failed", "2.67 != 2.68"]


def cut_off_work(box, ide, ending, driver=None):
    box.write("app/invoice.py", "KIND = float\n")
    box.write("app/test_totals.py", FAILING_TEST)
    box.git("add", ".")
    box.git("commit", "-qm", "start")
    box = box.with_env()  # a copy, whose `kill` reaches nothing that is started later
    script = [
        Shell("echo 'KIND = Decimal' > invoice.py", remark=REMARK),
        # Qwen Code can lose the output of a command that exits at once.
        Shell("python3 -m unittest 2>&1 | tail -20; sleep 0.5"),
        ending(box.kill),
    ]
    (driver or DRIVERS[ide]).run(box, REQUEST, script)
    assert (box.project / "invoice.py").read_text() == "KIND = Decimal\n"
