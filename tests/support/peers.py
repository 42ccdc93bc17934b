"""Several stores in one test, and servers on loopback for them to pull from."""

import random
import socket
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from sessions_app.models import Peer

TOKEN = "the-token-of-the-peer"
SERVE = ("serve", "--no-browser", "--no-watch", "--port={port}")


def padded(log, size):
    """Add about `size` bytes of lines that compress only to half their size."""
    noise = random.Random(size)
    for _ in range(size >> 16):
        log.event("demo/noise", padding=noise.randbytes(1 << 15).hex())
    return log


def reply(handler, body, status=200, **headers):
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()
    with suppress(OSError):
        handler.wfile.write(body)


@contextmanager
def using(app, data):
    """Use the store in another data folder during the block."""

    def switch(folder):
        app.data = folder
        app.stores.use(folder)

    earlier = app.data
    switch(data)
    try:
        yield
    finally:
        switch(earlier)


@contextmanager
def serving(app):
    """Serve the current store as a peer, and yield the server's address and process."""
    with app.server(*SERVE, env={"DSHVIZ_TOKEN": TOKEN}) as url:
        process = app.process
        try:
            yield url, process
        finally:
            app.process = process  # the one that `server` stops


def add_peer(app, address, name="desk", token=TOKEN, **more):
    response = app.client.post("/sources/machines/new/", {"name": name, "address": address, "token": token, **more})
    assert response.status_code == 302, response.text
    return Peer.objects.get(name=name)


@contextmanager
def answering(answer):
    """Run a small HTTP server and yield its address. `answer` gets each request's handler."""
    handler = type(
        "Handler", (BaseHTTPRequestHandler,), {"do_GET": answer, "do_POST": answer, "log_message": lambda *_: None}
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class CountingProxy:
    """Forwards connections to a server and counts the bytes of its answers. It can kill a process at a given count."""

    def __init__(self, url):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.target = url
        self.answer_bytes = 0
        self.process_to_kill = None
        self.kill_after_bytes = 0
        Thread(target=self.accept, daemon=True).start()

    def close(self):
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", int(self.target.rpartition(":")[2])))
                for ends in ((client, server, False), (server, client, True)):
                    Thread(target=self.forward, args=ends, daemon=True).start()

    def forward(self, source, sink, is_answer):
        with suppress(OSError), closing(source):
            while data := source.recv(1 << 16):
                if is_answer:
                    self.answer_bytes += len(data)
                if is_answer and self.process_to_kill and self.answer_bytes > self.kill_after_bytes:
                    self.process_to_kill.kill()
                    self.process_to_kill.wait()
                    self.process_to_kill = None
                    break
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
