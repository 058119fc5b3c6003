import re

from django.test import Client
from django.urls import reverse

from repweb.accounts import throttle
from repweb.accounts.models import ApiToken, Role, User
from repweb.accounts.setup import setup_path

PASSWORD = "a long test password"
NEW_USER = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}


def test_the_setup_link_makes_one_administrator_and_then_dies(db, client):
    link = setup_path()
    assert client.post("/setup/guess/", NEW_USER).status_code == 404
    assert client.post(link, NEW_USER).status_code == 302
    assert Client().post(link, NEW_USER | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "role")) == [("first", Role.ADMINISTRATOR)]


def test_guessing_is_cut_off_even_for_the_right_password(analyst, client):
    analyst.set_password(PASSWORD)
    analyst.save()

    def sign_in(password):
        return client.post("/sign-in/", {"username": "analyst", "password": password}).status_code

    assert {sign_in("wrong") for _ in range(throttle.TRIES_PER_USERNAME)} == {200}
    assert sign_in(PASSWORD) == 429
    throttle.forget("analyst")
    assert sign_in(PASSWORD) == 302


def test_a_new_viewer_chooses_a_password_by_a_link_that_works_once(
    administrator, entity, client_for
):
    fields = {"username": "client", "role": Role.VIEWER, "granted": [entity.pk], "is_active": "on"}
    page = client_for(administrator).post(reverse("accounts:new_user"), fields)
    link = re.search(r'id="password-link">([^<]+)', page.text)[1]
    newcomer = Client()
    newcomer.post(newcomer.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    user = User.objects.get(username="client")
    assert user.check_password(PASSWORD)
    assert list(user.entities()) == [entity]
    assert "has been used" in Client().get(link, follow=True).text


def test_an_administrator_cannot_demote_or_block_themselves(administrator, client_for):
    url = reverse("accounts:edit_user", args=[administrator.pk])
    client_for(administrator).post(url, {"username": "administrator", "role": Role.VIEWER})
    administrator.refresh_from_db()
    assert administrator.is_administrator
    assert administrator.is_active


def test_a_token_is_shown_once_and_can_be_revoked(viewer, client_for):
    client = client_for(viewer)
    token = re.search(r"rw_[\w-]+", client.post("/account/", {"name": "script"}).text)[0]
    assert token not in client.get("/account/").text
    assert ApiToken.owner(token) == viewer
    client.post(reverse("accounts:revoke_token", args=[viewer.tokens.get().pk]))
    assert ApiToken.owner(token) is None
