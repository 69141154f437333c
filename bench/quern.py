"""Drives Quern as its users do: by the command line, and over HTTP."""

import base64
import contextlib
import http.client
import re
import secrets
import socket
import subprocess
import time
import urllib.parse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, run

HOST = "127.0.0.1"


class QueryError(Exception):
    """The server did not answer a query with a result."""


@dataclass(frozen=True)
class Quern:
    program: Path
    store: Path

    def command(self, verb: str, *arguments: str | Path) -> Command:
        return [self.program, verb, "--store", self.store, *arguments]

    def paths(self, script: Path) -> list[str]:
        """The paths that --explain names for the script's callbacks and accessors, each once."""
        plan = run(self.command("run", script, "--explain")).decode()
        found = re.findall(r"\b(?:filter|map|key|sort|value|reducer): (\w+)", plan)
        return sorted(set(found))

    @contextlib.contextmanager
    def serve(self) -> Iterator[Callable[[str], bytes]]:
        """Starts a server, and yields a function that sends it a script."""
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        secret = secrets.token_hex()
        command = self.command("serve", "--port", str(port), "--secret", secret)
        log = self.store.with_suffix(".log")
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
            try:
                connection = http.client.HTTPConnection(HOST, port)
                while not _connects(connection):
                    if server.poll() is not None:
                        raise QueryError(f"quern serve stopped: {log.read_text()}")
                    time.sleep(0.02)
                with contextlib.closing(connection):
                    yield lambda script: _post(connection, secret, script)
            finally:
                server.terminate()


def _connects(connection: http.client.HTTPConnection) -> bool:
    try:
        connection.connect()
    except ConnectionRefusedError:
        return False
    return True


def _post(connection: http.client.HTTPConnection, secret: str, script: str) -> bytes:
    headers = {
        "Authorization": "Basic " + base64.b64encode(f"{secret}:".encode()).decode(),
        "Content-Type": "application/x-www-form-urlencoded",
    }
    # The comment makes each text new, so that no cache of compiled code can know it.
    form = urllib.parse.urlencode({"script": f"{script}\n// {secrets.token_hex(8)}"})
    connection.request("POST", "/api/query/jql", form.encode(), headers)
    response = connection.getresponse()
    body = response.read()
    if response.status != http.HTTPStatus.OK:
        raise QueryError(body.decode())
    return body
