"""The stand-in model provider. It answers from what OpenClaw really sent, and logs every request."""

import json
import math
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIMENSIONS = 256


def embed(text):
    vector = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class Chat:
    """One chat request."""

    def __init__(self, body):
        self.body = body
        self.tools = {tool["function"]["name"] for tool in body.get("tools") or ()}

    def _said_by(self, *roles):
        return [text_of(message) for message in self.body["messages"] if message["role"] in roles]

    @property
    def prompt(self):
        return "\n".join(self._said_by("system", "developer"))

    @property
    def question(self):
        return "\n".join(self._said_by("user"))

    @property
    def results(self):
        return self._said_by("tool")

    def call(self, tool, **arguments):
        """Tools that are not offered directly sit behind `tool_call`."""
        direct = tool in self.tools or "tool_call" not in self.tools
        return Call(tool, **arguments) if direct else Call("tool_call", id=tool, args=arguments)


class Call:
    def __init__(self, tool, **arguments):
        self.tool, self.arguments = tool, arguments


def scripted(*calls):
    """A model that makes these calls, each a tool and its arguments, and then stops."""

    def model(chat):
        done = len(chat.results)
        return chat.call(calls[done][0], **calls[done][1]) if done < len(calls) else "Done."

    return model


def careful(chat):
    from tests.support.openclaw import careful_model

    path = careful_model.wanted_path(chat.question)
    if path and chat.tools and not chat.results:
        return chat.call("memory_get", path=path)
    return careful_model.answer(chat.question, "\n".join([chat.prompt, *chat.results]))


class Provider:
    """`model` maps a Chat to a reply, a Call, or an HTTP error status."""

    def __init__(self):
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.model = careful
        self.embed = embed
        self.embeddings_status = 200
        self.chats = []
        self.embedded = []

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            (self._embeddings if self.path.endswith("/embeddings") else self._chat)(
                self.server.provider, body
            )
        except ConnectionError:
            self.close_connection = True

    def _send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def _fail(self, status):
        self._send(status, json.dumps({"error": {"message": f"the stand-in answers {status}"}}))

    def _embeddings(self, provider, body):
        if provider.embeddings_status != 200:
            return self._fail(provider.embeddings_status)
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        provider.embedded.extend(texts)
        data = [{"index": index, "embedding": provider.embed(text)} for index, text in enumerate(texts)]
        return self._send(200, json.dumps({"data": data, "model": body["model"]}))

    def _chat(self, provider, body):
        chat = Chat(body)
        provider.chats.append(chat)
        reply = provider.model(chat)
        if isinstance(reply, int):
            return self._fail(reply)
        if isinstance(reply, Call):
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": f"call{len(provider.chats)}", "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        else:
            delta, finish = {"content": reply}, "stop"
        sent, written = len(json.dumps(body)) // 4, len(json.dumps(delta)) // 4
        usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
        events = [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        ]
        stream = "".join(f"data: {json.dumps({'id': 'c', 'model': body['model'], **e})}\n\n" for e in events)
        return self._send(200, stream + "data: [DONE]\n\n", "text/event-stream")
