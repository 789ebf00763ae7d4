"""Today's program, on copies of what release 7701e4d wrote.

data_test.py PROGRAM [Folder | Postgres | Notice][.TEST]...
"""

import contextlib
import json
import shutil
import sqlite3
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

import harness
from harness import DATA, DESK, EXAMPLES, Json, Tine

program: Path


def cut_to(old: Any, new: Any) -> Any:
    """`new` without the members that `old` lacks, since a later release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def without_zero_cache_counts(exported: Any) -> Any:
    """The release also exported a 0 for a count that the server had not reported."""
    if isinstance(exported, list):
        return list(map(without_zero_cache_counts, exported))
    if not isinstance(exported, dict):
        return exported
    # OTLP writes a map as a list.
    if isinstance(attributes := exported.get("attributes"), list):
        exported = exported | {"attributes": {each["key"]: each["value"] for each in attributes}}
    return {
        key: without_zero_cache_counts(value)
        for key, value in exported.items()
        if not (key.startswith("gen_ai.usage.cache_") and value in (0, {"intValue": "0"}))
    }


def ids(answer: Json) -> list[str]:
    return [item["id"] for item in answer["items"]]


def text_of(messages: list[Json]) -> str:
    return "\n".join(message.get("content") or "" for message in messages[1:])


class OnACopy(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.data = shutil.copytree(DATA / "folder", root / "data")
        self.tine = Tine(program, root)


class EitherStore(OnACopy):
    printed: Path
    """What the release's server answered, and then each command with what it printed."""

    def sql(self, file: str, statement: str) -> None:
        raise NotImplementedError

    def recorded(self) -> list[Json]:
        def timeless(members: Json) -> Json:
            members.pop("weight", None)  # A memory's weight fades by the day.
            return members

        lines = self.printed.read_text().splitlines()
        return [json.loads(line, object_hook=timeless) for line in lines]

    def assert_prints_as_before(self, *start: str) -> None:
        lines = [
            line for line in self.recorded()[1:] if tuple(line["command"][: len(start)]) == start
        ]
        self.assertTrue(lines)
        for line in lines:
            with self.subTest(" ".join(line["command"])):
                old, new = line["printed"], self.tine.printed(line["command"])
                if line["command"][:2] == ["trace", "list"]:
                    # Turns of the same second come in any order.
                    for listing in (old, new):
                        listing[0]["turns"].sort(key=lambda turn: (turn["session"], turn["turn"]))
                if line["command"][:2] == ["trace", "export"]:
                    old, new = map(without_zero_cache_counts, (old, new))
                self.assertEqual(old, cut_to(old, new))

    def ask(self, session: str, user: str, text: str, *flags: str) -> Any:
        """Also replays the trace, which now holds turns of both releases."""
        before = self.replayed(session)
        answer = self.tine.json("ask", text, "--session", session, "--user", user, *flags)
        added = [turn["text"] for turn in (answer.get("resumed"), answer) if turn]
        self.assertEqual(self.replayed(session), before + added)
        return answer

    def replayed(self, session: str) -> list[str]:
        return [turn["text"] for turn in self.tine.printed(["replay", session, "--json"])]

    def model(self, *replies: Json) -> tuple[list[str], list[list[Json]]]:
        """A model that gives these replies and then says "Done.": its flags, and what it read."""
        requests: list[list[Json]] = []
        waiting = list(replies)

        def script(messages: list[Json]) -> Json:
            requests.append(messages)
            return waiting.pop(0) if waiting else {"content": "Done."}

        return self.enterContext(harness.model(script)), requests

    def assert_holds(self, messages: list[Json], *parts: str) -> None:
        for part in parts:
            self.assertIn(part, text_of(messages))

    def assert_each_call_has_a_result(self, messages: list[Json]) -> None:
        calls = [call["id"] for message in messages for call in message.get("tool_calls", [])]
        self.assertEqual(calls, [m["tool_call_id"] for m in messages if m["role"] == "tool"])

    def test_traces_replay_and_print_their_answers(self) -> None:
        self.assert_prints_as_before("replay")

    def test_traces_are_listed_shown_explained_and_exported(self) -> None:
        self.assert_prints_as_before("trace")

    def test_sessions_are_listed_and_shown(self) -> None:
        self.assert_prints_as_before("session")

    def test_memory_is_listed_and_exported(self) -> None:
        self.assert_prints_as_before("memory")

    def test_a_follow_up_points_at_an_old_card(self) -> None:
        self.assertEqual(ids(self.ask("fork", "bob", "the second one")), ["amazon:4"])

    def test_an_old_budget_still_holds(self) -> None:
        self.assertEqual(ids(self.ask("fork", "bob", "Find headphones")), ["walmart:12"])

    def test_an_open_question_takes_its_answer(self) -> None:
        self.assertEqual(ids(self.ask("question", "cy", "Korvo M7 mouse")), ["amazon:12"])

    def test_a_question_after_a_fork_keeps_the_findings(self) -> None:
        model, requests = self.model()
        self.ask("fork-question", "hal", "The lamp", *DESK, *model)
        self.assert_holds(requests[0], "It is the Desk lamp.", "It is the Wool blanket.")
        self.assert_each_call_has_a_result(requests[0])
        results = {m.get("tool_call_id"): m["content"] for m in requests[0]}
        self.assertIn("The lamp", results["ask_user_1"])

    def test_a_session_goes_on_after_a_failure(self) -> None:
        self.assertEqual(ids(self.ask("failure", "dee", "Find the Korvo M7 mouse")), ["amazon:12"])

    def test_a_compacted_shopping_session_keeps_its_cards(self) -> None:
        answer = self.ask("shop-compaction", "flo", "the second one", *harness.SHOP_WINDOW)
        self.assertEqual(ids(answer), ["amazon:1"])

    def test_a_compacted_session_keeps_its_brief_its_pin_and_its_originals(self) -> None:
        model, requests = self.model(harness.call("fetch_original", {"query": "lamp"}))
        self.ask("compaction", "jo", "What did I ask first?", *DESK, *model)
        self.assert_holds(requests[0], "Return the lamp", "No store credit", "Bergen", "a chair")
        self.assertNotIn("postage for a lamp", text_of(requests[0]))
        self.assert_holds(requests[1], "postage for a lamp")

    def test_an_evicted_result_is_fetched_by_its_old_id(self) -> None:
        model, requests = self.model()
        self.ask("eviction", "kit", "Thank you", *DESK, *model)
        (stub,) = (message["content"] for message in requests[0] if message["role"] == "tool")
        model, requests = self.model(
            harness.call("fetch_original", {"id": json.loads(stub)["evicted"]})
        )
        self.ask("eviction", "kit", "What did it say?", *DESK, *model)
        self.assertIn("It depends on the parcel.", requests[1][-1]["content"])

    def test_a_session_goes_on_after_a_turn_cut_short(self) -> None:
        model, requests = self.model()
        self.ask("cut", "ida", "Thank you", *DESK, *model)
        self.assert_holds(requests[-1], "The buyer pays the postage", "Thank you")
        self.assert_each_call_has_a_result(requests[-1])

    def test_resume_finishes_a_turn_cut_short_or_says_why_not(self) -> None:
        model, _ = self.model()
        done = self.tine.run("session", "resume", "cut", *DESK, *model, exits=(0, 2))
        if done.returncode == 0:
            self.assertEqual(len(self.replayed("cut")), 2)
        else:
            self.assertIn("cannot be resumed", done.stderr)
        self.ask("cut", "ida", "Thank you", *DESK, *model)

    def test_old_memory_filters_a_new_session(self) -> None:
        answer = self.tine.json("ask", "Find a water bottle", "--user=ann")
        self.assertCountEqual(ids(answer), ["amazon:6", "walmart:6"])

    def test_the_curator_reads_a_session_that_was_left_in_its_queue(self) -> None:
        self.assertEqual(self.tine.json("memory", "list", "--user=eve")["sessions_to_curate"], 1)
        self.tine.run("ask", "Find a backpack", "--user=eve", harness.CURATE)
        preferences = self.tine.json("memory", "list", "--user=eve")["preferences"]
        self.assertEqual([entry["key"] for entry in preferences], ["dislike:material:leather"])
        self.tine.run("replay", "queued")

    def test_the_server_knows_an_old_request_by_its_key(self) -> None:
        # A key lasts a day.
        self.sql("serve.db", f"UPDATE turn SET at_s = {int(time.time())}")
        old = self.recorded()[0]["served"]
        with self.tine.serve() as server:
            status, again = server.turn("served", harness.SERVED, "key-1")
            self.assertEqual((status, cut_to(old, again)), (200, old))
            self.assertEqual(server.turn("served", {"text": "Another"}, "key-1")[0], 422)
            status, answer = server.turn("served", {"text": "the first one"}, "key-3")
            self.assertEqual((status, ids(answer)), (200, ["amazon:12"]))

    def test_the_server_goes_on_after_a_turn_cut_short(self) -> None:
        deadline = time.monotonic() + harness.PATIENCE_S
        with self.tine.serve("--set=cluster.lease_s=2") as server:
            # The session is busy for a few leases, in which another replica might resume the turn.
            while (reply := server.turn("served-cut", harness.SERVED, "key-3"))[0] == 409:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
        self.assertEqual((reply[0], ids(reply[1])), (200, ["amazon:12"]))


class Folder(EitherStore):
    printed = DATA / "folder-printed.jsonl"

    def sql(self, file: str, statement: str) -> None:
        with contextlib.closing(sqlite3.connect(self.data / file)) as database, database:
            database.execute(statement)

    def test_the_traces_hold_what_they_are_named_after(self) -> None:
        for name, mark in {
            "fork": '"executor_started"',
            "failure": '"unauthorized"',
            "question": '"needs_input"',
            "eviction": r"{\"evicted\":",
            "compaction": '"compacted"',
            "shop-compaction": '"compacted"',
        }.items():
            self.assertTrue(mark in (self.data / f"traces/{name}.jsonl").read_text(), name)
        self.assertEqual(
            self.tine.json("trace", "show", "cut")["turns"][-1]["status"], "unfinished"
        )

    def test_a_trace_replays_without_its_folder(self) -> None:
        file = shutil.move(self.data / "traces/fork.jsonl", self.tine.root)
        shutil.rmtree(self.data)
        self.assertIn("$79.88 at walmart", self.tine.run("replay", file).stdout)

    def test_a_changed_byte_exits_3(self) -> None:
        for file in sorted((self.data / "traces").rglob("*.jsonl")):
            with self.subTest(str(file.relative_to(self.data))):
                whole = file.read_bytes()
                # A digit of a step's time: the line stays valid, and only its checksum can tell.
                at = whole.index(b",", whole.rindex(b'"at_us":')) - 1
                file.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
                self.assertIn("checksum", self.tine.run("replay", file, exits=(3,)).stderr)
                file.write_bytes(whole)

    def test_the_catalogue_and_the_rates_open_whole(self) -> None:
        self.assert_prints_as_before("catalog")

    def test_the_old_catalogue_takes_an_import(self) -> None:
        self.tine.run("catalog", "import", EXAMPLES / "catalog/shein.csv")
        platforms = self.tine.json("catalog", "stats")["platforms"]
        self.assertEqual([each["platform"] for each in platforms], ["amazon", "shein", "walmart"])

    def test_the_shipping_table_and_the_rates_apply(self) -> None:
        landed = self.tine.json("ask", "Compare prices for the Korvo K2 keyboard with shipping")
        self.assertIn("83.87", landed["text"])
        euros = self.tine.json("ask", "Find the Korvo K2 keyboard", "--currency=EUR")
        self.assertEqual(euros["items"][1]["converted"]["price"], 67.2)

    def test_the_vocabulary_applies(self) -> None:
        answer = self.tine.json("ask", "找塔恩比水杯")
        self.assertCountEqual(ids(answer), ["amazon:6", "walmart:6"])

    def test_the_examples_yaml_files_open(self) -> None:
        refunds = EXAMPLES / "refunds"
        shown = self.tine.run("prompt", "show", "Hello", "--full", "--app", refunds / "agent.yaml")
        self.assertIn("Fernhollow", shown.stdout)
        self.tine.run("eval", EXAMPLES / "shopping-cases.yaml")
        # This model is too poor to pass the cases, which exits 3. A file that is refused exits 2.
        model, requests = self.model()
        self.tine.run("eval", refunds / "cases.yaml", *model, exits=(3,))
        self.assertTrue(requests)
        self.tine.run("load", "--scenario", EXAMPLES / "load.yaml", "--turns=2", "--delay-ms=0")


class Postgres(EitherStore):
    printed = DATA / "postgres-printed.jsonl"

    @classmethod
    def setUpClass(cls) -> None:
        harness.psql("postgres", "--command=CREATE DATABASE released")
        harness.psql("released", "--single-transaction", "--file", DATA / "postgres.sql")

    def setUp(self) -> None:
        super().setUp()
        shutil.rmtree(self.data / "traces")
        for name in ("tine.db", "serve.db"):
            (self.data / name).unlink()
        harness.psql(
            "postgres",
            "--command=DROP DATABASE IF EXISTS copy WITH (FORCE)",
            "--command=CREATE DATABASE copy TEMPLATE released",
        )
        self.tine = Tine(program, self.tine.root, harness.database_url("copy"))

    def sql(self, file: str, statement: str) -> None:
        harness.psql("copy", "--command=SET search_path = tine", "--command", statement)


class Notice(OnACopy):
    def test_replay_says_that_it_cannot_decide_old_steps_again(self) -> None:
        self.assertIn("not decided again", self.tine.run("replay", "fork").stderr)


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], defaultTest=["Folder", "Notice"])
