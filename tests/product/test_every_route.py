"""Walks every page and API route as each role, so that a new one cannot be left open."""

import io
import random

import pytest
from django.db import connection, transaction
from django.test import Client

from classifier.tasks import Task
from repweb.accounts.access import ANYONE
from repweb.accounts.models import ApiToken, Role, User
from repweb.entities.models import Entity
from repweb.imports.uploads import save_draft, start_import
from repweb.jobs.running import run_jobs
from repweb.labelling.actions import label_mentions
from repweb.labelling.models import Rule
from repweb.training.requests import start_retraining
from repweb.wikipedia.index import quick_loader
from tests.support.hostile import FILE_NAME, GRANTED, HIDDEN, hostile_graph, hostile_posts
from tests.support.ids import ENTITY_IDS, find_ids
from tests.support.routes import api_routes, page_routes

PUBLIC = {"accounts:setup", "accounts:sign_in", "accounts:set_password", "None:health"}
ROUTES = page_routes() + api_routes()
A_VIEWERS_OWN_TABLES = {"accounts_apitoken", "accounts_signinattempt", "django_session"}


def query(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


class World:
    def __init__(self):
        self.users = {role: User.objects.create_user(role.label, role=role) for role in Role}
        self.tokens = {role: ApiToken.issue(user, "test") for role, user in self.users.items()}
        reviewer = User.objects.create_user(f"{HIDDEN}-account-manager", role=Role.ANALYST)
        with quick_loader() as loader:
            loader.load_sample(hostile_graph())
        start_import(io.BytesIO(hostile_posts()), FILE_NAME)
        save_draft(io.BytesIO(hostile_posts()), FILE_NAME)
        run_jobs()
        assert query("SELECT error FROM jobs_job WHERE state <> 'done'") == []
        Entity.objects.update(domain="banking")
        self.granted, self.hidden = (Entity.objects.get(name=name) for name in (GRANTED, HIDDEN))
        self.granted.competitors.add(self.hidden)
        self.users[Role.VIEWER].granted.add(self.granted)
        Rule.objects.create(test="contains", pattern=HIDDEN, task="polarity", value=0)
        for entity in (self.granted, self.hidden):
            first = entity.mentions.order_by("pk")[0]
            label_mentions(reviewer, [first.pk], {Task.DIMENSION: "Innovation"})
            self.client(Role.ANALYST).post(f"/entities/{entity.pk}/report/")
        start_retraining(reviewer)
        run_jobs()
        self.ids, self.hidden_ids = (find_ids(query, e.pk) for e in (self.granted, self.hidden))
        assert all(self.ids.values())
        assert all(self.hidden_ids.values())

    def client(self, role):
        if role == ANYONE:
            return Client()
        client = Client(headers={"Authorization": f"Bearer {self.tokens[role]}"})
        client.force_login(self.users[role])
        return client

    def ask(self, role, method, path):
        response = self.client(role).generic(method, path, "{}", "application/json")
        return response, response.getvalue().decode(errors="replace")


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield World()
        transaction.set_rollback(True)


pytestmark = pytest.mark.django_db


def test_only_signing_in_and_the_health_check_are_public(world):
    assert {route.name for route in ROUTES if route.role == ANYONE} == PUBLIC
    for route in ROUTES:
        for method in route.methods if route.role else ():
            response, _ = world.ask(ANYONE, method, route.path(world.ids))
            assert response.status_code == 401 or response.url.startswith("/sign-in/"), route
    for path in ("/api/docs", "/api/openapi.json"):
        assert Client().get(path).url.startswith("/sign-in/")


def test_a_role_that_is_too_low_is_refused(world):
    for route in ROUTES:
        for role in range(Role.VIEWER, route.role):
            for method in route.methods:
                response, _ = world.ask(role, method, route.path(world.ids))
                assert response.status_code == 403, route


def test_a_viewer_learns_nothing_of_another_entity(world):
    hidden = world.hidden_ids
    probes = [
        "",
        "?dates=all&basis=domain&scope=domain&q=fees",
        f"?entity={hidden['entity_id']}",
        f"?story={hidden['story_id']}",
        f"?batch={hidden['batch_id']}",
    ]
    for route in ROUTES:
        if route.role != Role.VIEWER or "GET" not in route.methods:
            continue
        for probe in probes:
            _, text = world.ask(Role.VIEWER, "GET", route.path(world.ids) + probe)
            assert HIDDEN.lower() not in text.lower(), (route, probe)
        if route.arguments & ENTITY_IDS:
            assert world.ask(Role.VIEWER, "GET", route.path(hidden))[0].status_code == 404, route
    body = {"entity_id": hidden["entity_id"], "text": "Hello"}
    classified = world.client(Role.VIEWER).post("/api/classify", body, "application/json")
    assert classified.status_code == 404


def test_a_viewer_changes_nothing(world):
    tables = set(connection.introspection.django_table_names()) - A_VIEWERS_OWN_TABLES

    def stored():
        digest = "SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {} t"
        return {table: query(digest.format(table)) for table in tables - {"accounts_user"}}

    before = stored()
    for route in ROUTES:
        for method in route.methods:
            world.ask(Role.VIEWER, method, route.path(world.ids))
    assert stored() == before


@pytest.mark.parametrize("role", [Role.VIEWER, Role.ADMINISTRATOR])
def test_every_page_opens_with_a_policy_and_text_stays_text(world, role):
    for route in ROUTES:
        if "GET" in route.methods:
            response, text = world.ask(role, "GET", route.path(world.ids))
            assert response.status_code < 500, route
            assert "default-src" in response["Content-Security-Policy"], route
            if "html" in response.get("Content-Type", ""):
                assert "<img src=x" not in text, route


def test_odd_parameters_never_crash_a_page(world):
    values = ["9" * 30, "-1", "nan", "0001-01-01", "9999-12-31", "%22%27%3C%5C%25", "%C2%B2"]
    chance = random.Random(0)
    names = [
        *("entity", "start", "end", "since", "batch", "story", "copies", "q", "author", "hashtag"),
        *("days", "after", "page", "title", "dimension", "confidence_below", "language"),
    ]
    client = world.client(Role.ADMINISTRATOR)
    for route in ROUTES:
        if route.role == Role.VIEWER and "GET" in route.methods:
            for name in names:
                response = client.get(f"{route.path(world.ids)}?{name}={chance.choice(values)}")
                assert response.status_code < 500, (route, name)
