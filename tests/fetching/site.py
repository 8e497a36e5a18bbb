"""A small web site on the loopback interface."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests, self.headers = {}, [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def serve(self, path, body=b"", kind="text/html", status=200, **headers):
        def reply(handler):
            data = body.encode() if isinstance(body, str) else body
            handler.send_response(status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(data),
                **headers,
            }.items():
                handler.send_header(name.replace("_", "-"), str(value))
            handler.end_headers()
            handler.wfile.write(data)

        self.routes[path] = reply
        return self.url + path

    def redirect(self, path, to):
        return self.serve(path, status=302, Location=to)

    def trickle(self, path, start=b"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n"):
        def reply(handler):
            handler.wfile.write(start)
            while not self.closing.wait(0.05):
                handler.wfile.write(b"a")

        self.routes[path] = reply
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers.append(dict(self.headers))
        with suppress(OSError):
            self.server.routes.get(self.path, lambda handler: handler.send_error(404))(self)

    def log_message(self, *arguments):
        pass


def article(*paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        "<html><head><title>A page</title><script>track()</script></head><body>"
        f"<nav><a href='/'>Home</a></nav><article>{body}</article></body></html>"
    )


def filler(paragraphs):
    return [
        f"On day {n} the council met, and talked about roads and rain." for n in range(paragraphs)
    ]


def pdf(*lines):
    return drawn_pdf(f"BT /F1 12 Tf 14 TL 50 700 Td {' T* '.join(f'({x}) Tj' for x in lines)} ET")


def drawn_pdf(drawing):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
    ]
    file, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{file}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF".encode()
