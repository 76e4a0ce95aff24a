"""Things on a loopback port that are not OpenClaw's gateway, and the locks that point at them."""

import calendar
import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.server import serve

from tests.support.homes import IS_MAC, write

NO_PROCESS = 2**31 - 2


def lock(home, **fields):
    held = {"pid": os.getpid(), "port": home.port, "stateDir": str(home.state)} | fields
    return write(home.state / "tmp/openclaw-1000/gateway.state.lock", json.dumps(held))


def own_start_time():
    """As OpenClaw learns it."""
    if IS_MAC:
        started = subprocess.check_output(
            ["/bin/ps", "-o", "lstart=", "-p", str(os.getpid())], env={"TZ": "UTC"}
        )
        return calendar.timegm(time.strptime(started.decode().strip()))
    return int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])


@contextmanager
def listening(handler=lambda connection: None, **options):
    """Yields the port."""
    with serve(handler, "127.0.0.1", 0, **options) as server:
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        try:
            yield server.socket.getsockname()[1]
        finally:
            server.shutdown()
            thread.join()


def answering(status, **headers):
    """As a web server would."""

    def respond(connection, request):
        response = connection.respond(status, "Hello.\n")
        response.headers.update(headers)
        return response

    return listening(process_request=respond)


def greeter(heard):
    """Notes the secret that it is sent, and refuses it."""

    def greet(connection):
        connection.send(json.dumps({"type": "event", "event": "connect.challenge", "payload": {}}))
        for message in connection:
            request = json.loads(message)
            heard.append(request["params"]["auth"])
            refusal = {"details": {"code": "AUTH_TOKEN_MISMATCH"}}
            connection.send(json.dumps({"id": request["id"], "ok": False, "error": refusal}))

    return greet


def signed_certificate(folder):
    """One that an authority of the owner's has signed. Returns the `gateway.tls` settings."""
    folder.mkdir(parents=True)
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    for name, signer in (("ca", []), ("gateway", ["-CA", "ca.pem", "-CAkey", "ca.key"])):
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*new, *files, *signer], cwd=folder, check=True, capture_output=True)
    paths = {"certPath": "gateway.pem", "keyPath": "gateway.key", "caPath": "ca.pem"}
    return {"enabled": True} | {key: str(folder / name) for key, name in paths.items()}
