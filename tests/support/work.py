"""A realistic piece of work, as Claude Code's hooks would report it."""

ANSWER = """## Summary

Totals were **floats**, so 2.675 rounded down. They use `Decimal` now.

```python
total.quantize(CENT)
```

### Next steps
1. Add a USING clause to the migration
2. Backfill old invoices
"""


def fix_rounding(session, last_todo="pending"):
    session.start()
    session.prompt("Invoice totals are one cent off. Fix it.")
    session.shell("pytest -q 2>&1 | tail -5", "E AssertionError: 2.67 != 2.68\n1 failed", code=1)
    session.shell("grep -r nothing .", code=1)
    session.edit("src/invoice.py")
    session.shell("pytest -q", "4 passed")
    session.shell("make migrate", "ERROR: cannot cast total\nmake: *** [migrate] Error 1", code=2)
    todos = [
        {"content": "Use Decimal", "status": "completed"},
        {"content": "Tell finance", "status": last_todo},
    ]
    session.tool("TodoWrite", {"todos": todos})
    session.answer(ANSWER)
    session.prompt("thanks")
    session.answer("You're welcome.")


def take_turn(session, asked, *files, answer=""):
    """Without an answer, the turn stays open."""
    session.prompt(asked)
    for path in files:
        session.edit(path)
    if answer:
        session.answer(answer)
    return session
