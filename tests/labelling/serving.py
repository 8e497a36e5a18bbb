"""`nuggetjudge label` in a process of its own, and a client that does what its page does."""

import json
import re
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread, Timer

from nuggetjudge.labelling.claims import claims_deck
from nuggetjudge.labelling.deck import Session
from nuggetjudge.labelling.server import LabelServer
from nuggetjudge.options.label import LabelOptions
from nuggetjudge.records.errors import Warnings
from tests.helpers import COMMAND


class Client:
    def __init__(self, address, process=None):
        self.address, self.process = address, process
        self.port = int(re.search(r":(\d+)", address)[1])
        self.token = self.state()["token"]

    def request(self, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def state(self):
        return json.loads(self.request("/state").text)

    def post(self, body, **headers):
        usual = {"Content-Type": "application/json", "X-Token": self.token}
        changed = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.request("/label", json.dumps(body), usual | changed)

    def label(self, number, choice):
        response = self.post({"number": number, "choice": choice})
        assert response.status == 200, response.text
        return json.loads(response.text)

    def label_all(self, choose):
        """Returns all that the page was sent."""
        views = [self.state()]
        while card := views[-1]["card"]:
            views.append(self.label(card["number"], choose(*(p["text"] for p in card["panels"]))))
        return views

    def stop(self):
        self.process.terminate()
        printed = self.process.communicate(timeout=60)[0]
        assert self.process.returncode == 0 and "Traceback" not in printed, printed
        return printed


@contextmanager
def command(*options):
    arguments = [*COMMAND, "label", "out", "--no-browser", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, **pipes) as process:
        (limit := Timer(120, process.kill)).start()
        try:
            printed = ""
            while not (address := re.search(r"http://\S+", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield Client(address[0], process)
        finally:
            limit.cancel()
            process.kill()


@contextmanager
def served(rater="ann", deck=None, *, size=None, measure=None, rubrics=None, **more):
    """The same server in a thread, which starts faster."""
    options = LabelOptions(folder="out", size=size, measure=measure, judge_rubric=rubrics, **more)
    deck = deck or claims_deck(Path("out"), options, Warnings())
    with LabelServer(Session(deck, Path("out"), rater, Warnings()), 0, lambda: None) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield Client(server.address)
        finally:
            server.shutdown()
