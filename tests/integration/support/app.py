"""A server with one list, one login, and a route that shows what it was sent."""

import json
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

items: list[int] = []


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookie, status, sets = self.headers.get("Cookie", ""), 200, ""
        route = f"{self.command} {self.path}"
        body: dict[str, object] = {}
        if route == "POST /reset":
            items.clear()
        elif route == "POST /items":
            items.append(1)
            # Time enough for another file to get in the way.
            time.sleep(0.03)
        elif route.startswith("POST /login"):
            body["token"] = "tk-48213-zebra"
            sets = "sid=sd-77120-ibis"
            print("issued", body["token"])
        elif route == "POST /logout":
            sets = "sid=; Max-Age=0"
        elif route == "GET /me":
            is_known = "sid=sd-" in cookie or "zebra" in self.headers.get("Authorization", "")
            status = 200 if is_known else 401
        elif self.path.startswith("/env/"):
            body["value"] = os.environ.get(self.path[5:])
        elif self.path.startswith("/echo"):
            body = {name.lower().replace("-", ""): value for name, value in self.headers.items()}
            body["path"] = self.path
        body["count"] = len(items)
        text = json.dumps(body).encode()
        self.send_response(status)
        if sets:
            self.send_header("Set-Cookie", sets + "; Path=/")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = answer


with open("server.pids", "a") as pids:
    print(os.getpid(), file=pids)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
