"""Times each change from its report until a subscriber in Python has parsed it, for several daemons in turn.

Standard input has a list of daemons. Each has a `socket`, the lines with which a `writer` and a `subscriber`
begin, and `changes`: a line to send, and the `status` to await. It prints each daemon's times, in milliseconds.
"""

import json
import socket
import sys
import time

PAUSE_SECONDS = 0.01


def connect(path: str, greetings: list[str]):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    lines = connection.makefile("rb")
    for greeting in greetings:
        connection.sendall(greeting.encode())
        lines.readline()
    return connection, lines


def status_in(message: dict) -> str | None:
    rows = message.get("params", {}).get("updated") or [message.get("session", {})]
    return rows[0].get("status")


daemons = json.load(sys.stdin)
writers = [connect(daemon["socket"], daemon["writer"])[0] for daemon in daemons]
subscribers = [connect(daemon["socket"], daemon["subscriber"])[1] for daemon in daemons]
times: list[list[float]] = [[] for _ in daemons]
for changes in zip(*(daemon["changes"] for daemon in daemons)):
    for change, writer, subscriber, taken in zip(changes, writers, subscribers, times):
        line = change["line"].encode()
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        writer.sendall(line)
        while status_in(json.loads(subscriber.readline())) != change["status"]:
            pass
        taken.append((time.perf_counter() - start) * 1000)
json.dump(times, sys.stdout)
