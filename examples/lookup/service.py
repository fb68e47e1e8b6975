#!/usr/bin/env python3
"""A small service for the example: it knows the genres of three books. usage: service.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GENRES = {"101": "comedy", "102": "romance", "103": "adventure"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        keys = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["keys"]
        body = json.dumps({key: {"genre": GENRES[key]} for key in keys if key in GENRES}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8750), Handler).serve_forever()
