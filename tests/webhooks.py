"""Discord on loopback: one webhook that behaves as Discord's documents say."""

import json
import threading
import time

from flask import Flask, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "s3cr3t-t0ken"


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Discord:
    """`mishaps` are answers to give first: a status, or "late" for one that comes too late."""

    def __init__(self, per_window=1000, window=0.4):
        self.messages, self.pictures, self.statuses, self.mishaps = {}, {}, [], []
        self.deleted, self._asked, self._limit, self._made = False, [], (per_window, window), 0
        app = Flask(__name__)
        app.post(f"/api/webhooks/1/{TOKEN}")(self._post)
        app.patch(f"/api/webhooks/1/{TOKEN}/messages/<id>")(self._edit)
        app.before_request(self._refusal)
        app.after_request(self._note)
        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=Quiet)
        self.url = f"http://127.0.0.1:{self._server.port}/api/webhooks/1/{TOKEN}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        return list(self.messages.values())

    def close(self):
        self._server.shutdown()

    def _refusal(self):
        most, window = self._limit
        now = time.monotonic()
        self._asked = [*(self._asked if self._asked and now - self._asked[0] < window else []), now]
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if self.deleted:
            return {"message": "Unknown Webhook", "code": 10015}, 404
        if mishap == 429 or len(self._asked) > most:
            return {"message": "You are being rate limited.", "retry_after": window}, 429
        if mishap == "late":
            time.sleep(1.5)
            return "", 504
        return ("<h1>Bad gateway</h1>", mishap) if mishap else None

    def _note(self, response):
        most, window = self._limit
        self.statuses.append(response.status_code)
        response.headers["X-RateLimit-Remaining"] = max(0, most - len(self._asked))
        response.headers["X-RateLimit-Reset-After"] = window
        return response

    def _post(self):
        self._made += 1
        if request.files:
            self.pictures[str(self._made)] = request.files["files[0]"].read()
        answer = self._store(str(self._made))
        return answer if request.args.get("wait") == "true" else ("", 204)

    def _edit(self, id):
        unknown = {"message": "Unknown Message", "code": 10008}, 404
        return self._store(id) if id in self.messages else unknown

    def _store(self, id):
        body = json.loads(request.form["payload_json"]) if request.files else request.json
        if not 0 < len(body["content"]) <= 2000 or body["allowed_mentions"] != {"parse": []}:
            return {"message": "Invalid Form Body", "code": 50035}, 400
        self.messages[id] = body["content"]
        return {"id": id, "content": body["content"]}
