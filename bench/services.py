#!/usr/bin/env python3
"""Runs a command while a service is up on loopback, and prints how long the command took.

usage: services.py s3|lookup FOLDER COMMAND
"""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

S3_PORT = 17401


@contextmanager
def s3(folder: Path) -> Iterator[dict[str, str]]:
    (folder / "s3/bucket").mkdir(parents=True)
    key, secret, endpoint = "bench-key", "bench-secret", f"http://127.0.0.1:{S3_PORT}"
    settings = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_ROOT_USER": key, "MINIO_ROOT_PASSWORD": secret}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{S3_PORT}", str(folder / "s3")]
    with subprocess.Popen(command, env={**os.environ, **settings}) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", S3_PORT)) != 0:
                time.sleep(0.05)
            time.sleep(1)
            yield {
                "AWS_ACCESS_KEY_ID": key,
                "AWS_SECRET_ACCESS_KEY": secret,
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_EC2_METADATA_DISABLED": "true",
                "RCLONE_CONFIG_BENCH_TYPE": "s3",
                "RCLONE_CONFIG_BENCH_ENV_AUTH": "true",
                "RCLONE_CONFIG_BENCH_ENDPOINT": endpoint,
            }
        finally:
            server.kill()


class SlowHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        keys = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["keys"]
        time.sleep(0.05)
        body = json.dumps({key: {"name": key} for key in keys}).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def lookup(folder: Path) -> Iterator[dict[str, str]]:
    folder.mkdir(parents=True)
    (folder / "keys.csv").write_text("key\n" + "\n".join(map(str, range(20_000))))
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"SERVICE": f"http://127.0.0.1:{server.server_port}/"}
        server.shutdown()


def main() -> None:
    kind, folder, command = sys.argv[1:]
    with {"s3": s3, "lookup": lookup}[kind](Path(folder)) as variables:
        environment = {name: value for name, value in os.environ.items() if name != "AWS_CA_BUNDLE"}
        started = time.monotonic()
        subprocess.run(["bash", "-ec", command], env={**environment, **variables}, check=True, capture_output=True)
        print(f"{time.monotonic() - started:.3f} s writing")


if __name__ == "__main__":
    main()
