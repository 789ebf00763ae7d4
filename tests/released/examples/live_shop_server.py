"""A made-up shop's search API, for live_shop.cpp.

    live_shop_server.py PROGRAM [ARGUMENT...]

It serves on a free local port while PROGRAM runs, and passes its address as the first argument.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PRODUCTS: list[dict[str, object]] = [
    {"sku": "A5", "name": "Aurel AH500 Headphones", "price": "$159.00", "shipping": 6.5},
    {"sku": "A4", "name": "Aurel AH-400 Headphones", "price": "$89.00", "shipping": 6.5},
    {"sku": "AC", "name": "Carrying Case for Aurel AH-500", "price": "$14.00"},
    {"sku": "K2", "name": "Korvo K2 Mechanical Keyboard", "price": "$88.00", "shipping": 0},
]


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.headers["Authorization"] != "Bearer demo-token":
            self.send_error(401)
            return
        words = parse_qs(urlsplit(self.path).query).get("q", [""])[0].lower().split()
        # As loose as a real shop's search: any word will do.
        found = [p for p in PRODUCTS if any(word in str(p["name"]).lower() for word in words)]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"products": found}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = [sys.argv[1], f"http://127.0.0.1:{server.server_port}", *sys.argv[2:]]
    sys.exit(subprocess.call(command, env={**os.environ, "no_proxy": "127.0.0.1"}))
