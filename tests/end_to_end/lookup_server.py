"""A real HTTP or HTTPS service on loopback that keeps its own log."""

import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.serve(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["keys"])

    def do_GET(self):
        self.serve([unquote(self.path.split("/", 2)[2])])

    def serve(self, keys):
        self.keys = keys
        with self.server.lock:
            self.number = len(self.server.log)
            entry = SimpleNamespace(time=time.monotonic(), keys=keys, headers=self.headers, peer=self.client_address)
            self.server.log.append(entry)
        self.server.behave(self)

    def reply(self, body=None, status=200, headers=(), cut=0):
        body = {key: {"name": f"name of {key}"} for key in self.keys} if body is None else body
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data[: len(data) - cut])
        self.close_connection = cut > 0

    def log_message(self, *_):
        pass


class LookupServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, behave=Handler.reply, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behave, self.log, self.lock = behave, [], threading.Lock()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}/names"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass

    def asked(self):
        return [key for entry in self.log for key in entry.keys]
