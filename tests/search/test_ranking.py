from cavemem.base import clock
from support import stores


def ids(box, query):
    return [hit["id"] for hit in box.search(query)]


def test_a_date_in_the_query_prefers_that_time(box):
    for n, day in enumerate(["2025-03-14", "2025-05-02", "2025-08-20"]):
        stores.fill(box, [f"deploy {n} failed"], session=day, ts=clock.from_iso(f"{day}T12:00"))
    stores.fill(box, ["deploy 3 failed"], session="yesterday")
    stores.fill(box, ["deploy 4 failed"], session="later", ts=clock.now() + 2 * clock.DAY)
    queries = [
        "deploy on March 14th",
        "deploy in May 2025",
        "deploy 2025-08-20",
        "yesterday's deploy",
        "deploy may fail",
    ]
    assert [ids(box, query)[0] for query in queries] == [1, 2, 3, 4, 5]


def test_a_question_brings_the_turn_that_answered_it_but_a_lookup_does_not(box):
    session = box.session()
    session.prompt("Which queue library should the mailer use?")
    session.answer("Dramatiq, since it is already installed.")
    assert ids(box, "queue library for the mailer") == [1, 2]
    assert ids(box, "mailer") == [1]


def test_what_was_said_outranks_what_was_read_and_copies_go_to_the_back(box):
    box.session().tool("Read", {"file_path": "a.md"}, "the cache expires hourly")
    for _ in range(3):
        box.session().prompt("I think that the cache expires hourly")
    assert ids(box, "cache expires") == [4, 1, 3, 2]


def test_a_hit_is_stale_once_its_files_have_changed_or_gone(box):
    limits, routes = box.write("app/src/limits.py", "RATE = 100"), box.write("app/routes.py", "")
    box.at("app/src").remember("The rate limit is 100.", "--file", "limits.py")
    box.remember("Routes are declared by hand.", "--file", str(routes))
    limits.touch()
    assert "stale" not in box.recall("rate limit")[0]
    limits.write_text("RATE = 200")
    routes.unlink()
    assert box.recall("rate limit")[0]["stale"] is box.search("routes")[0]["stale"] is True
    assert box.session().start().count(", stale)") == 2
    limits.write_text("RATE = 100")
    assert "stale" not in box.recall("rate limit")[0]
