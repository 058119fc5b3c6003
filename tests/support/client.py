"""Talks to a running installation over HTTP, as its administrator."""

import re

import requests

from tests.support.installation import PASSWORD, wait_until


class Administrator:
    def __init__(self, installation):
        self.installation = installation
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Connection"] = "close"  # the server may close an idle one in mid-use
        if link := installation.setup_link():
            path, fields = link, {"password1": PASSWORD, "password2": PASSWORD}
        else:
            path, fields = f"{installation.url}/sign-in/", {"password": PASSWORD}
        path = path.removeprefix(installation.url)
        self.get(path)
        self.post(path, {"username": "admin", **fields})
        self.token = re.search(r"rw_[\w-]+", self.post("/account/", {"name": "test"}).text)[0]

    def _send(self, method, path, **options):
        response = self.session.request(
            method, self.installation.url + path, timeout=600, **options
        )
        response.raise_for_status()
        return response

    def get(self, path, **options):
        return self._send("GET", path, **options)

    def post(self, path, data=None, headers=(), **options):
        headers = {"X-CSRFToken": self.session.cookies["csrftoken"], **dict(headers)}
        return self._send("POST", path, data=data, headers=headers, **options)

    def api(self, path, method="GET", **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._send(method, f"/api{path}", headers=headers, **options).json()

    def upload(self, path):
        with path.open("rb") as file:
            return self.api("/batches", "POST", files={"file": file})

    def finished(self, job, seconds=300):
        def ended():
            latest = self.api(f"/jobs/{job['id']}")
            return not latest["is_open"] and latest

        return wait_until(ended, seconds)
