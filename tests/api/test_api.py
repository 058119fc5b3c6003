import json
import os
import re
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from repweb.accounts.models import ApiToken
from repweb.mentions.models import Label
from tests.support.client import Administrator
from tests.support.factories import NOON, make_mention


@pytest.fixture
def api(analyst):
    return Client(headers={"Authorization": f"Bearer {ApiToken.issue(analyst, 'test')}"})


def send(api, path, body, method="post"):
    return getattr(api, method)(f"/api/{path}", body, content_type="application/json")


def test_the_documented_example_runs(installation):
    client = Administrator(installation.up("--workers", 1))
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    script = re.search(r"```bash\n(.*?)```", manual, re.DOTALL)[1]
    printed = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env=os.environ | {"REPWEB": installation.url, "TOKEN": client.token},
        cwd=installation.folder,
        capture_output=True,
        check=True,
        timeout=300,
    ).stdout
    labelled, classified, figures = map(json.loads, printed.splitlines())
    assert labelled["changed"] == 1
    assert classified["dimension"]["value"] == "Products & Services"
    posts = {row["name"]: row["score"]["posts"] for row in figures["dimensions"]}
    assert (posts["Governance"], posts["Innovation"]) == (1, 1)


def test_pages_give_every_tweet_once(api, entity):
    times = [NOON, NOON, NOON - timedelta(1), None, None]
    expected = {make_mention(entity, created_at=time).pk for time in times}
    seen, after = [], ""
    while after is not None:
        page = api.get("/api/tweets", {"limit": 2, "after": after}).json()
        seen += [item["id"] for item in page["items"]]
        after = page["next"]
    assert sorted(seen) == sorted(expected)


def test_a_label_shows_as_the_analysts_and_can_be_undone(api, entity):
    mention = make_mention(entity, polarity="neutral")
    action = send(api, "labels", {"mention_ids": [mention.pk], "polarity": "negative"}).json()
    verdict = {"value": "negative", "source": "analyst", "confidence": 1}
    assert api.get(f"/api/tweets/{mention.pk}").json()["polarity"] == verdict
    api.post(f"/api/labels/{action['action']}/undo")
    assert api.get(f"/api/tweets/{mention.pk}").json()["polarity"]["value"] == "neutral"
    history = api.get(f"/api/tweets/{mention.pk}/labels").json()
    assert [label["value"] for label in history] == ["negative", None]


def test_one_unknown_tweet_stops_the_whole_labelling(api, entity):
    body = {"mention_ids": [make_mention(entity).pk, 987654], "polarity": "negative"}
    assert "987654" in send(api, "labels", body).json()["detail"]
    assert not Label.objects.exists()


def test_a_change_keeps_the_entitys_other_fields(api, entity):
    changed = send(api, f"entities/{entity.pk}", {"aliases": ["Tide, Inc."]}, "patch").json()
    assert (changed["aliases"], changed["domain"]) == (["Tide, Inc."], "banking")


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("entities", {"name": "tidewater BANK"}, "exists already"),
        ("entities", {"nmae": "Typo"}, "nmae"),
        ("entities", {"name": "a\0b"}, "name"),
        ("entities", {"name": "Zone", "time_zone": "Mars/Base"}, "time_zone"),
        ("labels", {"mention_ids": [1], "dimension": "Other"}, "dimension"),
        ("classify", {"entity_id": 1, "text": "x" * 100_001}, "100000"),
        ("classify", "[" * 100_000, "Cannot parse"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_its_cause(api, entity, path, body, cause):
    response = send(api, path, body)
    assert response.status_code in (400, 422)
    assert cause in response.text


def test_an_upload_with_unclear_dates_asks(api):
    def upload(**choices):
        file = SimpleUploadedFile("posts.csv", b"date,text\n03/04/2025,Hello there\n")
        return api.post("/api/batches", {"file": file, "entity": "Tidewater", **choices})

    assert "date_order" in upload().json()["detail"]
    assert upload(date_order="dmy", timezone="UTC").status_code == 202
