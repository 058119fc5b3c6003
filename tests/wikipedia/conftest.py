import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connection

from tests.wikipedia import tiny_wiki
from wikidata_index.sources import mediawiki_api


@pytest.fixture
def index(transactional_db):
    """For tests that commit to the index, whose schemas Django does not empty."""
    yield
    with connection.cursor() as cursor:
        cursor.execute("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'wikipedia%%'")
        for (schema,) in cursor.fetchall():
            cursor.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(autouse=True)
def no_pause_between_requests(monkeypatch):
    monkeypatch.setattr(mediawiki_api, "SECONDS_BETWEEN_REQUESTS", 0)


class Mirror(ThreadingHTTPServer):
    """A dump server on loopback. `mishaps` holds, for a path's ending, what goes wrong next."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.mishaps, self.requests = {}, {}, []

    def publish(self, folder, wiki="simplewiki", date="20260101", unfinished=()):
        tiny_wiki.write_sql(folder, prefix=f"{wiki}-{date}")
        text = next(tiny_wiki.write_xml(folder / "xml").iterdir())
        text.rename(folder / f"{wiki}-{date}-pages-articles.xml.bz2")
        jobs = {}
        for path in folder.glob(f"{wiki}-{date}-*"):
            content = self.files[f"/{wiki}/{date}/{path.name}"] = path.read_bytes()
            facts = {"size": len(content), "sha1": hashlib.sha1(content).hexdigest()}
            status = "in-progress" if path.name.endswith(tuple(unfinished)) else "done"
            jobs[path.name] = {"status": status, "files": {path.name: facts}}
        self.files[f"/{wiki}/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()
        listing = self.files.get(f"/{wiki}/", b'<a href="latest/">latest/</a>')
        self.files[f"/{wiki}/"] = listing + f'<a href="{date}/">{date}/</a>'.encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        path = self.path.partition("?")[0]
        waiting = [m for ending, m in self.server.mishaps.items() if path.endswith(ending) and m]
        mishap = waiting[0].pop(0) if waiting else None
        if isinstance(mishap, tuple):
            return self._send(mishap[0], b"", headers=mishap[1])
        if path not in self.server.files:
            return self._send(404, b"")
        start = 0 if mishap == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        content = self.server.files[path][start:]
        if mishap == "corrupt":
            content = content[::-1]
        self._send(206 if start else 200, content, {"cut": 50, "silent": 0}.get(mishap))

    def _send(self, status, content, cut=None, headers=()):
        self.send_response(status)
        for name, value in dict(headers, **{"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[:cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("REPWEB_WIKIPEDIA_MIRROR", server.url)
        monkeypatch.setenv("REPWEB_WIKIPEDIA_API", f"{server.url}/api.php")
        server.publish(tmp_path / "published")
        yield server
        server.shutdown()
