"""A running `quern serve`, and connections to it."""

import contextlib
import http.client
import secrets
import subprocess
import time
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass

from bench.quern import Quern, QueryError

SECRET = secrets.token_hex()


@dataclass(frozen=True)
class Client:
    connection: http.client.HTTPConnection

    def post(self, path: str, body: bytes, content_type: str) -> bytes:
        headers = {"Authorization": f"Bearer {SECRET}", "Content-Type": content_type}
        self.connection.request("POST", path, body, headers)
        response = self.connection.getresponse()
        reply = response.read()
        if response.status != http.HTTPStatus.OK:
            raise QueryError(reply.decode())
        return reply

    def query(self, script: str) -> bytes:
        # The comment makes each text new, so that no cache of compiled code can know it.
        form = urllib.parse.urlencode({"script": f"{script}\n// {secrets.token_hex(8)}"})
        return self.post("/api/query/jql", form.encode(), "application/x-www-form-urlencoded")


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    address: str

    @contextlib.contextmanager
    def connect(self) -> Iterator[Client]:
        with contextlib.closing(http.client.HTTPConnection(self.address)) as connection:
            yield Client(connection)


@contextlib.contextmanager
def serve(quern: Quern) -> Iterator[Server]:
    log = quern.store.with_suffix(".log")
    command = quern.command("serve", "--port", "0", "--secret", SECRET)
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            while not (address := log.read_text().partition("http://")[2]).endswith("\n"):
                if process.poll() is not None:
                    raise QueryError(f"quern serve stopped: {log.read_text()}")
                time.sleep(0.005)
            yield Server(process, address.split()[0])
        finally:
            process.terminate()
