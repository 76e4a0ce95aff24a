"""A slow line on loopback, which counts what passes and can be cut."""

import queue
import socket
import threading
import time
from contextlib import suppress


def _spawn(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


class Relay:
    def __init__(self, port, round_trip=0.0):
        self.round_trip, self._far_port = round_trip, port
        self.bytes = self.packets = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends = []
        _spawn(self._accept)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                self._ends.append(near)
                self._ends.append(remote := socket.create_connection(("127.0.0.1", self._far_port)))
                for source, sink in ((near, remote), (remote, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _spawn(self._take, source, under_way := queue.SimpleQueue())
                    _spawn(self._deliver, under_way, sink)

    def _take(self, source, under_way):
        with suppress(OSError):
            while chunk := source.recv(2**18):
                self.bytes, self.packets = self.bytes + len(chunk), self.packets + 1
                under_way.put((time.monotonic() + self.round_trip / 2, chunk))
        under_way.put(None)

    def _deliver(self, under_way, sink):
        with suppress(OSError):
            for due, chunk in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def close(self):
        self._ends.append(self._listener)
        self.cut()
