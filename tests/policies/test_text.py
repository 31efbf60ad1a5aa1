"""A text policy behind an API that is slow, fails, and answers in any order."""

import asyncio
import itertools
import json
import random
import subprocess
import sys
import threading
import zlib
from collections import defaultdict
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gofish_env import PolicyError, Pool, evaluate, load_policy, text_policy
from gofish_env.text import function as text_function
from gofish_env.text.transcript import Call
from tests.support import ROOT, SAMPLES

MATCH = {"opponents": "memory", "games": 8, "rules": "quick"}


def model(prompt):
    """Its reply depends on the prompt alone, and may be unreadable or illegal."""
    asks = [line for line in prompt.splitlines() if line.startswith("Player") and len(line) < 18]
    replies = ["Hmm.", "kings", *(ask for ask in asks if ask.count(",") == 1 and ":" not in ask)]
    return replies[zlib.crc32(prompt.encode()) % len(replies)]


def played(function, **options):
    return evaluate(text_policy(function, "model", **options), **MATCH)


def as_if_all_made(result):
    return replace(result, calls=result.calls + result.replayed_calls, replayed_calls=0)


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(text_function, "FIRST_WAIT", 0)


def test_the_result_is_the_same_however_the_replies_arrive():
    async def erratic(prompt):
        await asyncio.sleep(random.random() / 1000)
        return model(prompt)

    async def together(prompts):
        return await asyncio.gather(*map(erratic, prompts))

    plain = played(model)
    assert plain.unreadable_replies and plain.illegal_asks and plain.random_fallbacks
    assert played(erratic, concurrency=5) == plain
    assert played(model, concurrency=5) == plain
    assert played(lambda prompts: list(map(model, prompts)), batch_size=3) == plain
    assert played(together, batch_size=3, concurrency=2) == plain


def test_as_many_calls_are_under_way_as_is_allowed_and_no_more():
    under_way, most, all_there = 0, 0, asyncio.Event()

    async def counting(prompt):
        nonlocal under_way, most
        under_way += 1
        most = max(most, under_way)
        if under_way == 6:
            all_there.set()
        await asyncio.wait_for(all_there.wait(), 30)
        await asyncio.sleep(0)
        under_way -= 1
        return model(prompt)

    played(counting, concurrency=6, retries=0)
    assert most == 6


def test_an_async_function_works_where_a_loop_is_already_running():
    async def reply(prompt):
        return model(prompt)

    async def notebook():
        return played(reply)

    assert asyncio.run(notebook()) == played(model)


def test_a_bare_async_function_is_pointed_to_text_policy():
    with pytest.raises(PolicyError, match="give text_policy"):
        load_policy(asyncio.sleep)


def test_a_call_that_fails_is_logged_and_made_again_and_changes_nothing(caplog):
    sent = defaultdict(list)

    def flaky(prompt, context):
        context.messages.insert(0, {"role": "system", "content": "Play to win."})
        (calls := sent[context.game, prompt]).append(context.messages)
        if len(calls) < 3:
            raise TimeoutError("slow")
        return model(prompt)

    assert played(flaky, retries=2, concurrency=4, with_context=True) == played(model)
    assert all(calls[0] == calls[1] == calls[2] and len(calls[0]) == 2 for calls in sent.values())
    assert caplog.text.count("raised TimeoutError: slow; retry 2") == len(sent)


def test_the_default_retries_outlast_a_rate_limit_of_one_minute(monkeypatch):
    waits = []

    class Stop(threading.Event):
        wait = waits.append

    def limited(prompt):
        return model(prompt) if sum(waits) > 60 else 1 / 0

    monkeypatch.undo()
    monkeypatch.setattr(
        text_function, "threading", SimpleNamespace(Event=Stop, Thread=threading.Thread)
    )
    assert played(limited) == played(model) and waits[:3] == [0.25, 0.5, 1]


@pytest.mark.parametrize("blank", [None, "", " \n"])
def test_a_blank_reply_is_unreadable_and_leaves_no_blank_message(blank, tmp_path):
    chats = []

    def cut_off(prompt, context):
        chats.append(context.messages)
        return blank if len(chats) == 5 else prompt.splitlines()[-1]

    options = {"prompt": "recent", "with_context": True, "transcript": tmp_path / "calls.jsonl"}
    result = played(cut_off, **options)
    assert (result.unreadable_replies, result.calls) == (1, len(chats))
    assert all(message["content"].strip() for chat in chats for message in chat)
    assert [message["role"] for message in chats[5]][-3:] == ["user", "assistant", "user"]
    assert as_if_all_made(played(cut_off, **options)) == result and result.calls == len(chats)


def test_only_the_failed_call_of_a_batch_is_asked_for_again():
    sent = []

    def drops_one(prompts):
        sent.append(len(prompts))
        return [OSError() if sent == [8] and n == 2 else model(p) for n, p in enumerate(prompts)]

    result = played(drops_one, batch_size=8)
    assert result == played(model) and sum(sent) == result.calls + 1


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda prompt: 1 / 0, {}, "raised ZeroDivisionError.*last of 9 calls.*deal 0"),
        (lambda prompt: 7, {}, "returned 7, not text"),
        (lambda prompts: ["kings"], {"batch_size": 2}, "not a list of 2 replies"),
    ],
)
def test_a_call_that_keeps_failing_stops_the_match(function, options, message):
    with pytest.raises(PolicyError, match=message):
        played(function, **options)


@pytest.mark.parametrize("pooled", [False, True])
def test_each_chat_holds_one_seats_side_of_one_game(pooled):
    chats = defaultdict(list)

    def chat(prompt, context):
        own = chats[context.game, context.seat]
        assert [m["content"] for m in context.messages] == [*own, prompt]
        assert context.messages[0]["content"].startswith(f"You are Player {context.seat} ")
        own += [prompt, model(prompt)]
        return own[-1]

    class Whole(Pool):
        pass

    policy = text_policy(chat, prompt="recent", with_context=True, retries=0)
    policy.remembers_games = False
    policy = Whole([policy]) if pooled else policy
    results = [evaluate(policy, other, games=6, rules="quick") for other in ("random", policy)]
    assert len(chats) == 6 + 12 and len({game for game, _ in chats}) == 12
    assert sum(map(len, chats.values())) == 2 * sum(r.calls + r.opponent_calls for r in results)


def test_a_chat_is_refused_a_function_that_could_not_tell_its_games_apart():
    with pytest.raises(ValueError, match="needs with_context=True"):
        text_policy(model, prompt="recent")


KILLED = """
import os, sys
from tests.policies.test_text import chat_model, played
calls = []
def dying(prompt, context):
    calls.append(prompt)
    return os._exit(9) if len(calls) == 70 else chat_model(prompt, context)
played(dying, transcript=sys.argv[1], prompt="recent", with_context=True)
"""


def chat_model(prompt, context):
    return model(f"{zlib.crc32(str(context.messages).encode())}\n{prompt}")


@pytest.mark.slow
def test_a_killed_evaluation_resumes_to_the_same_result_and_repeats_no_call(tmp_path, caplog):
    path, calls = tmp_path / "calls.jsonl", []
    options = {"prompt": "recent", "with_context": True}
    assert subprocess.run([sys.executable, "-c", KILLED, path], cwd=ROOT).returncode == 9
    assert len(lines_of(path)) == 69
    with path.open("a") as file:
        file.write('{"format": "gofish-transcript", "version": 1, "policy": "mod')

    def counting(prompt, context):
        calls.append(prompt)
        return chat_model(prompt, context)

    whole = played(chat_model, **options)
    resumed = played(counting, transcript=path, concurrency=3, **options)
    assert as_if_all_made(resumed) == whole and resumed.replayed_calls == 69
    assert len(calls) == resumed.calls == whole.calls - 69 and len(lines_of(path)) == whole.calls
    assert "is using the replies in" in caplog.text


def test_replies_from_a_transcript_are_counted_apart_from_calls(tmp_path):
    path = tmp_path / "calls.jsonl"
    first, changed = played(model, transcript=path), played(lambda prompt: 1 / 0, transcript=path)
    assert (first.replayed_calls, changed.calls, changed.replayed_calls) == (0, 0, first.calls)
    assert f"; calls: 0; replayed calls: {first.calls}; " in str(changed)
    against = evaluate("memory", text_policy(model, transcript=path), games=2)
    again = evaluate("memory", text_policy(model, transcript=path), games=2)
    assert (again.opponent_calls, again.opponent_replayed_calls) == (0, against.opponent_calls)


def test_an_async_call_that_hangs_is_cancelled_and_made_again():
    cancelled = threading.Semaphore(0)

    async def hanging(prompt):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.release()

    with pytest.raises(PolicyError, match=r"timeout of 0\.05 seconds, in the last of 2 calls"):
        played(hanging, timeout=0.05, retries=1)
    assert cancelled.acquire(timeout=30)


def test_a_plain_call_that_hangs_stops_play_and_is_not_made_beside_itself():
    released = threading.Event()
    with pytest.raises(PolicyError, match=r"no reply within its timeout of 0\.05 seconds \(deal"):
        played(lambda prompt: released.wait(), timeout=0.05)
    released.set()


def test_with_no_timeout_a_plain_function_stays_in_the_callers_thread():
    threads = set()
    played(lambda prompt: threads.add(threading.current_thread()), timeout=None)
    assert threads == {threading.current_thread()}


def test_calls_that_were_under_way_when_another_failed_are_kept(tmp_path):
    path, arrived, answered = tmp_path / "calls.jsonl", threading.Barrier(4), []
    calls = itertools.count()

    def one_fails(prompt):
        if next(calls) < 4 and arrived.wait(30) == 0:
            raise OSError("down")
        answered.append(prompt)
        return prompt.splitlines()[-1]

    with pytest.raises(PolicyError, match=r"any finished calls are in .*calls\.jsonl"):
        played(one_fails, concurrency=4, retries=0, transcript=path)
    assert len(lines_of(path)) == len(answered) >= 3


@pytest.mark.slow
def test_workers_share_a_transcript_and_a_deleted_one_starts_afresh(tmp_path):
    path = tmp_path / "calls.jsonl"
    policy = text_policy(model, transcript=path)
    match = {"opponents": "memory", "num_players": 2, "games": 66, "rules": "quick"}
    result = evaluate(policy, **match, workers=2)
    assert (
        as_if_all_made(evaluate(policy, **match)) == result and len(lines_of(path)) == result.calls
    )
    path.unlink()
    assert evaluate(policy, **MATCH).calls == len(lines_of(path))


def test_the_stored_sample_opens_and_is_added_to_even_as_an_editor_saves_it(tmp_path):
    saved = (SAMPLES / "transcript-v1.jsonl").read_text()
    path, lines = tmp_path / "calls.jsonl", list(map(json.loads, saved.splitlines()))
    path.write_bytes(edited := saved.strip().replace("\n", "\r\n").encode("utf-8-sig"))
    policy = text_policy(model, prompt="notes", transcript=path)
    for line in lines:
        assert policy.transcript.reply_to(Call(*map(line.get, Call._fields))) == line["reply"]
    calls = evaluate(policy, **MATCH).calls
    assert path.read_bytes().startswith(edited)
    assert len(path.read_bytes().splitlines()) == calls + len(lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes", "line 1: it is not valid JSON"),
        ('{"a": 1}\n', "field 'format' must be"),
        (None, "is the transcript of 'model', not of 'other'"),
    ],
)
def test_another_file_is_refused_as_a_transcript_and_left_as_it_is(tmp_path, text, message):
    text = text or (SAMPLES / "transcript-v1.jsonl").read_text()
    (path := tmp_path / "file").write_text(text)
    with pytest.raises(ValueError, match=message):
        text_policy(model, "other", transcript=path)
    assert path.read_text() == text


@pytest.mark.parametrize("between", [b"\r", b" "])
def test_records_that_were_run_together_are_refused_and_not_taken_for_a_torn_one(tmp_path, between):
    joined = between.join((SAMPLES / "transcript-v1.jsonl").read_bytes().splitlines())
    (path := tmp_path / "calls.jsonl").write_bytes(joined)
    with pytest.raises(ValueError, match="line 1: it is not valid JSON"):
        text_policy(model, transcript=path)
    assert path.read_bytes() == joined


def test_a_function_that_cannot_take_its_arguments_is_refused_at_once():
    with pytest.raises(ValueError, match="with_context=True"):
        text_policy(lambda prompt, context: "")
