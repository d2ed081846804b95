"""A real table on a real Mosquitto."""

import json
import random
import socket
import subprocess
import threading
from contextlib import closing

import pytest
from paho.mqtt.client import Client

from pi_app.app import open_table
from pi_app.mqtt import messages
from tests.brokers import Listener, finish_a_game, mosquitto_in, published
from tests.tables import eventually, thrown

pytestmark = pytest.mark.slow


def ids(calls):
    return [call["id"] for call in calls]


def wait_for_calls(listener, table):
    eventually(lambda: listener.last("call").get("id") == table.last_call)
    return listener.heard("call")


def test_a_table_publishes_its_state_calls_results_and_presence(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", mosquitto.url, "Red/#+") as red:
        eventually(lambda: listener.payloads("online"))
        finish_a_game(red.table)
        eventually(lambda: listener.last("results").get("results"))
        for move in ("undo", "pause", "resume"):
            red.table.move(move)
        red.table.set_silent(True)
    eventually(lambda: listener.payloads("online") == [b"online", b"offline"])
    throw, undo = listener.heard("call")
    assert (throw["move"], throw["player"], throw["late"]) == ("3 4", "Ann", False)
    assert (undo["retracts"], undo["previous"]) == (throw["id"], throw["id"])
    assert [result["over"] for result in listener.last("results")["results"]] == [False]
    with closing(Listener(mosquitto, "latecomer")) as late:
        state = eventually(lambda: late.last("state"))
        assert (state["table"], state["turn"], state["silent"]) == ("Red/#+", "Ann", True)
        assert eventually(lambda: late.payloads("online")) == [b"offline"]
        assert not late.heard("call")


def test_a_broker_restart_in_mid_game_loses_and_doubles_no_call(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", mosquitto.url) as red:
        red.table.start("hazard", ["Ann", "Bob"])
        eventually(lambda: listener.payloads("online"))
        chance, stopping = random.Random(1), threading.Thread(target=mosquitto.close)
        for move in range(90):
            if move == 30:  # while calls are under way
                stopping.start()
            red.play(chance)
        stopping.join()
        eventually(lambda: red.table.state["mqtt"]["problem"])
        red.play(chance)
        mosquitto.start()
        calls = wait_for_calls(listener, red.table)
        assert len(calls) == 91 and ids(calls) == ids(red.table.calls(0))
        assert [call["previous"] for call in calls[1:]] == ids(calls[:-1])
        assert calls[-1]["late"] and red.table.state["mqtt"]["connected"]


def test_a_call_that_is_half_handed_over_outlives_a_restart(
    tmp_path, mosquitto, listener, monkeypatch
):
    """At QoS 2 the broker holds a call until the table releases it. Here it stops in between."""
    with published(tmp_path / "red", mosquitto.url) as red:
        red.table.start("hazard", ["Ann", "Bob"])
        with monkeypatch.context() as patch:
            held = []
            patch.setattr(Client, "_send_pubrel", lambda _, number: held.append(number) or 0)
            red.table.move("2 2")
            eventually(lambda: held)
            mosquitto.close()
        mosquitto.start()
        red.table.move("3 3")
        assert [call["move"] for call in wait_for_calls(listener, red.table)] == ["2 2", "3 3"]


def test_a_table_that_restarts_sends_just_what_was_missed(tmp_path, mosquitto, listener):
    folder = tmp_path / "red"
    with closing(open_table(folder)) as table:
        table.start("hazard", ["Ann", "Bob"])
        table.move("1 1")  # before it ever had a broker
    with published(folder, mosquitto.url) as red:
        eventually(lambda: listener.payloads("online"))
        red.table.move("2 2")
    with closing(open_table(folder)) as table:
        table.move("3 3")
    with published(folder, mosquitto.url) as red:
        assert [call["move"] for call in wait_for_calls(listener, red.table)] == ["2 2", "3 3"]


def test_a_broker_that_never_answers_holds_up_no_move(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        published(tmp_path, f"mqtt://127.0.0.1:{mute.getsockname()[1]}") as red,
    ):
        finish_a_game(red.table)
        assert not eventually(lambda: red.table.state.get("mqtt"))["connected"]


def test_a_table_resends_calls_when_asked_and_takes_nothing_else(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", mosquitto.url) as red:
        red.table.start("hazard", ["Ann", "Bob"])
        red.table.move("2 2")
        red.table.move("3 3")
        first, second = wait_for_calls(listener, red.table)
        revision, base = red.table.state["revision"], f"dicewatch/{red.identity.id}"
        for kind in ("move", "call", "state", "resend"):
            for junk in ({"move": "undo"}, "undo", "[" * 150, b"\xff", {"calls": 1e99}, "7"):
                listener.publish(f"{base}/{kind}", junk)
        listener.publish(f"{base}/resend", {"calls": first["id"]})
        assert ids(eventually(lambda: listener.last("resent-calls"))["calls"]) == [second["id"]]
        assert red.table.state["revision"] == revision


def test_a_long_question_needs_attention_and_its_picture_stays_home(
    tmp_path, mosquitto, listener, monkeypatch
):
    with published(tmp_path / "red", mosquitto.url) as red:
        red.table.start("hazard", ["Ann", "Bob"])
        red.table.see(thrown(3, 4, doubt="A die is blurred"))
        eventually(lambda: listener.last("state").get("question"))
        assert listener.last("state")["attention"] == []
        monkeypatch.setattr(messages, "LONG_QUESTION", 0.01)
        eventually(lambda: listener.last("state")["attention"] == ["question"])
        assert "picture" in json.dumps(red.table.state)
        red.table.move("3 4")
        wait_for_calls(listener, red.table)
        assert listener.last("state")["attention"] == []
    told = [message for message in listener.messages if b"picture" in message.payload]
    assert [message.topic.rpartition("/")[2] for message in told] == ["call"]
    assert json.loads(told[0].payload)["picture"].startswith("/api/pictures/")  # its address only


def test_deleting_the_history_takes_its_names_off_the_broker(tmp_path, mosquitto, listener):
    with published(tmp_path / "red", mosquitto.url) as red:
        finish_a_game(red.table)
        eventually(lambda: listener.last("results").get("results"))
        red.table.delete_history()
        eventually(lambda: "Ann" not in str([listener.last("results"), listener.last("state")]))


def test_tls_and_a_password_work_and_faults_are_named_without_it(tmp_path, caplog):
    certificate, key, passwords = (tmp_path / name for name in ("ca.pem", "key.pem", "passwords"))
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hall"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    settings = f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}"
    passwords.touch(0o600)
    with mosquitto_in(tmp_path) as mosquitto:  # skips the test if there is none
        subprocess.run(["mosquitto_passwd", "-b", passwords, "ann", "sesame/#1"], check=True)
    with mosquitto_in(tmp_path, settings) as mosquitto:
        place = f"127.0.0.1:{mosquitto.port}"
        for url, problem in [
            (f"mqtts://ann:sesame/#1@{place}?ca={certificate}", None),
            (f"mqtts://ann:sesame2@{place}?ca={certificate}", "refused the user name or password"),
            (f"mqtts://ann:sesame/#1@{place}", "certificate that is not trusted"),
            (f"mqtt://ann:sesame/#1@{place}", "whether it wants mqtts://"),
        ]:
            with published(tmp_path / "red", url) as red:
                status = eventually(lambda red=red: outcome(red.table))
                assert problem in status["problem"] if problem else status["connected"]
                assert "sesame" not in json.dumps(red.table.state) + caplog.text


def outcome(table):
    status = table.state.get("mqtt")
    return status if status and (status["connected"] or status["problem"]) else None
