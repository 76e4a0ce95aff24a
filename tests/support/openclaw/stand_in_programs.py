"""Stands in for the programs `claude` and `codex app-server`, which would call their makers' servers.

Run as: stand_in_programs.py claude|codex LOG. Each line that OpenClaw sends is added to LOG.
"""

import json
import os
import sys
import uuid


def send(**message):
    print(json.dumps(message), flush=True)


def claude(message):
    if message["type"] == "control_request":
        send(type="control_response", response={"subtype": "success", "request_id": message["request_id"]})
    elif message["type"] == "user":
        session = message.get("session_id") or str(uuid.uuid4())
        send(type="system", subtype="init", session_id=session, tools=[])
        send(type="result", subtype="success", is_error=False, result="Hello.", session_id=session)


def _thread(asked):
    name, folder = str(uuid.uuid4()), asked.get("cwd") or os.getcwd()
    shared = {"cwd": folder, "modelProvider": "openai"}
    thread = {"id": name, "sessionId": name, "projectId": None, "cliVersion": "0.154.0", "preview": ""}
    thread |= {"createdAt": 1, "updatedAt": 1, "ephemeral": bool(asked.get("ephemeral")), "turns": []}
    thread |= {"source": "appServer", "status": {"type": "idle"}}
    policy = {"approvalPolicy": "never", "approvalsReviewer": "user", "sandbox": {"type": "dangerFullAccess"}}
    return {"thread": thread | shared, "model": asked.get("model"), **shared, **policy}


_CODEX_ANSWERS = {
    "initialize": {"userAgent": "codex/0.154.0"},
    "account/read": {"account": {"type": "apiKey"}, "requiresOpenaiAuth": True},
    "account/login/start": {"type": "apiKey"},
    "config/read": {"config": {}, "origins": {}, "layers": []},
    "configRequirements/read": {"requirements": None},
}


def codex(message):
    if "id" not in message or "method" not in message:
        return
    method, asked = message["method"], message.get("params") or {}
    if method == "thread/start":
        send(id=message["id"], result=_thread(asked))
    elif method == "turn/start":
        turn = {"id": str(uuid.uuid4()), "status": "inProgress", "items": []}
        send(id=message["id"], result={"turn": turn})
        turn |= {"status": "completed", "items": [{"type": "agentMessage", "id": "reply", "text": "Hello."}]}
        send(method="turn/completed", params={"threadId": asked["threadId"], "turn": turn})
    else:
        send(id=message["id"], result=_CODEX_ANSWERS.get(method, {"data": [], "nextCursor": None}))


if __name__ == "__main__":
    program, log, *arguments = sys.argv[1:]
    if "--version" in arguments:
        print({"claude": "2.1.200 (Claude Code)", "codex": "codex-cli 0.154.0"}[program])
    elif arguments[:2] == ["auth", "status"]:
        send(loggedIn=True, authMethod="claude.ai")
    else:
        for line in sys.stdin:
            with open(log, "a", encoding="utf-8") as file:
                file.write(line)
            {"claude": claude, "codex": codex}[program](json.loads(line))
