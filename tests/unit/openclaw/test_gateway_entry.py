"""Getting to the gateway: its secret in every form, its certificate, and strangers on its port."""

import json
import sqlite3
import ssl
from contextlib import closing
from types import SimpleNamespace

import pytest

from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.answers import json_in, report_in, search_failure, turn_failure
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.transport import reach
from memlight.model.vocabulary import Reason, Route
from memlight.model.work import Job
from tests.support.homes import TOKEN, write
from tests.support.openclaw import on_disk, ports

DEEP = "[" * 100_000 + "]" * 100_000


@pytest.fixture(autouse=True)
def installed(home):
    on_disk.npm_install(home.folder)


def command_line(home):
    return CommandLine(home.services().agent(home.target()).installation, home.folder / "tmp", 1)


def reached(home, kept=None):
    credentials = SimpleNamespace(kept_token=lambda: kept)
    return attempt(reach, home.services().agent(home.target()), command_line(home), credentials, None, Job())


def offered(home, kept=None, **options):
    """The secrets that arrive at the port, and the failure that follows their refusal."""
    heard = []
    with ports.listening(ports.greeter(heard), **options) as port:
        ports.lock(home, port=port)
        failure = reached(home, kept)
    return heard, failure


def with_auth(home, **auth):
    home.config["gateway"]["auth"] = auth
    return home.configure({})


@pytest.mark.parametrize(
    "token",
    [
        "s3cret",
        "$GW",
        " ${GW} ",
        {"source": "env", "provider": "default", "id": "GW"},
        {"source": "env", "id": "GW"},
        {"source": "file", "provider": "many", "id": "/a~1b/keys/1"},
        {"source": "file", "id": "/a~1b/keys/1"},
        {"source": "file", "provider": "one", "id": "value"},
        {"source": "store", "provider": "default", "id": "GW"},
    ],
)
def test_every_form_of_secret(home, token):
    write(home.state / ".env", "GW=`s3cret` # the gateway's\nOPENCLAW_GATEWAY_TOKEN=outranked\n")
    write(home.folder / "many.json", "\ufeff" + json.dumps({"a/b": {"keys": ["other", "s3cret"]}}))
    write(home.folder / "one.txt", "s3cret\r\n")
    with closing(sqlite3.connect(write(home.state / "state/openclaw.sqlite", b""))) as database, database:
        database.execute("CREATE TABLE secret_store_entries (scope_kind, name, value, deleted_at_ms)")
        rows = [("identity", "a person’s"), ("team", "s3cret")]
        database.executemany("INSERT INTO secret_store_entries VALUES (?, 'GW', ?, NULL)", rows)
    providers = {
        "many": {"source": "file", "path": "~/many.json"},
        "one": {"source": "file", "path": "one.txt", "mode": "singleValue"},
    }
    home.configure({"secrets": {"providers": providers, "defaults": {"file": "many"}}})
    assert offered(with_auth(home, token=token))[0] == [{"token": "s3cret"}]


@pytest.mark.parametrize(
    ("auth", "env", "flags", "sent"),
    [
        ({}, {"OPENCLAW_GATEWAY_TOKEN": "t"}, "", {"token": "t"}),
        ({}, {"OPENCLAW_GATEWAY_PASSWORD": "p"}, "", {"password": "p"}),
        ({"mode": "token", "token": "t", "password": "p"}, {}, "", {"token": "t"}),
        ({"mode": "password", "token": "t", "password": "$P"}, {"P": "p"}, "", {"password": "p"}),
        ({"mode": "trusted-proxy", "password": "p"}, {}, "", {"password": "p"}),
        ({"mode": "none", "token": "t"}, {}, "", {}),
        ({"token": "t"}, {}, "--token flag", {"token": "flag"}),
        ({"token": "t"}, {}, "--auth=password --password-file %h/password", {"password": "filed"}),
    ],
)
def test_the_secret_that_the_mode_asks_for(home, auth, env, flags, sent):
    home.env |= env
    write(home.folder / "password", "filed\n")
    write(home.folder / ".config/systemd/user/openclaw-gateway.service", f"ExecStart=/node gateway {flags}\n")
    assert offered(with_auth(home, **auth))[0] == [sent]


@pytest.mark.parametrize(
    ("token", "reason"),
    [
        ("$UNSET", Reason.TOKEN_NEEDED),
        ("${UNSET}", Reason.TOKEN_NEEDED),
        ({"source": "exec", "provider": "vault", "id": "gateway"}, Reason.TOKEN_NEEDED),
        ({"source": "file", "provider": "deep", "id": "/0"}, Reason.TOKEN_NEEDED),
        ({"source": "store", "provider": "default", "id": "GW"}, Reason.TOKEN_NEEDED),
        ({"source": "file", "provider": "unlisted", "id": "value"}, Reason.SETTING_NOT_UNDERSTOOD),
        ({"source": "keychain", "id": "GW"}, Reason.SETTING_NOT_UNDERSTOOD),
        (["a list"], Reason.SETTING_NOT_UNDERSTOOD),
    ],
)
def test_a_secret_out_of_reach_is_named_and_the_owners_copy_is_used(home, token, reason):
    program = write(home.folder / "vault", f"#!/bin/sh\ntouch {home.folder}/ran\n")
    program.chmod(0o755)
    providers = {
        "vault": {"source": "exec", "command": str(program)},
        "deep": {"source": "file", "path": str(write(home.folder / "deep.json", DEEP))},
    }
    heard, failure = offered(with_auth(home.configure({"secrets": {"providers": providers}}), token=token))
    assert (heard, failure.reason) == ([{}], reason)
    assert "gateway.auth.token" in str(failure)
    assert offered(home, kept="typed")[0] == [{"token": "typed"}]
    assert not (home.folder / "ran").exists()


@pytest.mark.parametrize(("shown", "sent"), [("ours", [{"token": TOKEN}]), ("another", [])])
def test_the_secret_goes_only_to_the_certificate_in_the_settings(home, shown, sent):
    made = {name: ports.signed_certificate(home.folder / name) for name in ("ours", "another")}
    home.configure({"gateway": {"tls": made["ours"] | {"certPath": "ours/gateway.pem"}}})
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(made[shown]["certPath"], made[shown]["keyPath"])
    assert offered(home, ssl=context)[0] == sent


def test_a_certificate_that_cannot_be_read_is_named(home):
    ports.lock(home.configure({"gateway": {"tls": {"enabled": True, "certPath": "~/cert"}}}))
    assert reached(home).reason is Reason.FILE_UNREADABLE
    write(home.folder / "cert", "Not a certificate.")
    assert "gateway.tls.certPath" in str(reached(home))


@pytest.mark.parametrize("status", [300, 301, 302, 303, 307, 308])
def test_no_redirect_is_followed(home, status):
    visits = []
    with (
        ports.listening(process_request=lambda *request: visits.append(request)) as second,
        ports.answering(status, Location=f"ws://127.0.0.1:{second}/") as first,
    ):
        ports.lock(home, port=first)
        failure = reached(home)
    assert visits == []
    assert f"port {first} did not answer as a gateway" in str(failure)


@pytest.mark.parametrize("stale", [{"pid": ports.NO_PROCESS}, {"startTime": 1}])
def test_a_stale_lock_with_a_web_server_on_its_port_leaves_the_command_line(home, stale):
    with ports.answering(200) as port:
        ports.lock(home, port=port, **stale)
        assert reached(home).route is Route.CLI


def test_a_stale_lock_with_another_gateway_on_its_port_asks_for_no_token(home):
    with ports.listening(ports.greeter([])) as port:
        ports.lock(home, port=port, pid=ports.NO_PROCESS)
        assert reached(home).route is Route.CLI


@pytest.mark.parametrize(
    "frame",
    [DEEP, '{"payload":' * 500 + "1" + "}" * 500, "[]", b"\xff"],
    ids=["deepest", "deep", "list", "bytes"],
)
def test_a_frame_that_makes_no_sense_is_unknown(home, frame):
    with ports.listening(lambda connection: connection.send(frame)) as port:
        ports.lock(home, port=port)
        assert reached(home).reason is Reason.ANSWER_NOT_UNDERSTOOD


def test_deep_output_is_no_answer():
    assert json_in('{"a": ' + DEEP + "}") is None
    assert report_in({"messages": [{"content": [{"text": '{"report": ' + DEEP + "}"}]}]}) is None


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("memory_search timed out after 15s", Reason.SEARCH_SLOW),
        ("sqlite-vec load timed out after 30s", Reason.TIMED_OUT),
        ("cron: job execution timed out", Reason.TIMED_OUT),
        ("memory embeddings query timed out after 60s", Reason.PROVIDER_DOWN),
        ("LLM request timed out.", Reason.PROVIDER_DOWN),
        ("429 You exceeded your current quota", Reason.PROVIDER_DOWN),
        ('embeddings failed: 429 {"code": "insufficient_quota"}', Reason.PROVIDER_REFUSES),
        ("openai-compatible embeddings failed: HTTP 400: input is too long", Reason.PROVIDER_REFUSES),
        ("openai embeddings failed: 401 Incorrect API key", Reason.PROVIDER_REFUSES),
        ("openai embeddings failed: 429 Rate limit reached, try again in 400 ms", Reason.PROVIDER_DOWN),
        ("embeddings failed: HTTP 503", Reason.PROVIDER_DOWN),
        ("embedding cache: database or disk is full", Reason.DISK_FULL),
        ("ENOSPC: no space left on device, write", Reason.DISK_FULL),
        ("EDQUOT: disk quota exceeded, write", Reason.DISK_FULL),
    ],
)
def test_the_cause_in_openclaws_words(said, reason):
    assert search_failure(said).reason is turn_failure(said).reason is reason


def test_running_out_of_file_watchers_is_no_full_disk():
    said = "ENOSPC: System limit for number of file watchers reached"
    assert search_failure(said).reason is Reason.OPENCLAW_FAILED


def test_a_full_disk_at_the_command_line(home):
    (home.folder / "bin/openclaw").write_text(
        "#!/bin/sh\necho 'Error: database or disk is full' >&2\nexit 1\n"
    )
    with pytest.raises(CheckUnavailable) as caught:
        command_line(home).index(Job(), "main", rebuild=False)
    assert caught.value.reason is Reason.DISK_FULL
