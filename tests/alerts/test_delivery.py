from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from repweb.alerts.messages import Item, Message, email_parts, webhook_payload
from repweb.alerts.models import Alert, Delivery
from repweb.jobs.models import Job
from repweb.jobs.queue import retry
from repweb.jobs.running import run_jobs
from repweb.stories.muting import mute_story
from repweb.stories.updates import update_later
from tests.stories.posts import FINE, add_crisis, add_posts, catch_up
from tests.support.factories import make_entity

PAGE = "/alerts/delivery/"


@pytest.fixture
def delivery(db, webhook, mailbox):
    return Delivery.objects.create(
        pk=1, recipients=["desk@example.org"], webhook_url=webhook.url, **mailbox.fields
    )


@pytest.fixture
def client(client_for, administrator):
    return client_for(administrator)


def test_an_event_is_sent_once_on_each_channel(entity, delivery, webhook, mailbox):
    today = timezone.localdate()
    add_crisis(entity, today - timedelta(1))
    catch_up()
    add_posts(entity, FINE, today, size=30, dimension="Governance", polarity="negative")
    catch_up()
    alert = Alert.objects.get()
    for muted in (True, False):
        mute_story(alert.story, muted)
        catch_up()
    [mail], [post] = mailbox.received, webhook.received
    assert mail["Subject"] == "[RepWeb] Tidewater Bank: Rise of negative posts in Governance"
    for text in (mail.get_content(), post["text"]):
        assert "20 of 28 posts" in text and "fees" in text and alert.get_absolute_url() in text


def test_old_tweets_and_the_sample_send_nothing(entity, delivery, webhook, mailbox):
    add_crisis(entity, timezone.localdate() - timedelta(8))
    add_crisis(make_entity("Invented", is_sample=True), timezone.localdate())
    catch_up()
    assert Alert.objects.count() == 2
    assert webhook.received == mailbox.received == []


def test_alerts_of_one_check_share_a_message_in_which_names_stay_text(delivery, webhook, mailbox):
    for name in ("A <!channel> *b*\r\nBcc: x@example.org", "Harbour"):
        add_crisis(make_entity(name), timezone.localdate())
    catch_up()
    [mail], [post] = mailbox.received, webhook.received
    assert mail["Bcc"] is None and "<!channel> *b* Bcc: x@example.org" in mail.get_content()
    assert "Harbour" in post["text"] and "<!channel>" not in post["text"]


@given(st.text(st.sampled_from("<>&*_~`@[]()|:/=?\r\n\u2028 ah")))
def test_no_text_becomes_markup_or_a_header(text):
    message = Message(text, [Item(text, [text], "")])
    posted = webhook_payload(message)["text"].removesuffix("\n<|Open>")
    assert posted.count("*") == 2 and posted.count("\n") == 1
    assert not any(markup in posted for markup in ("<", ">", "_", "~", "`", "](", "@h", "://"))
    subject = email_parts(message)[0]
    assert subject.isprintable() and "=?" not in subject


def test_a_failed_channel_is_shown_and_retried_without_repeating_the_other(
    entity, delivery, webhook, mailbox, client
):
    webhook.status = 500
    add_crisis(entity, timezone.localdate())
    update_later()
    run_jobs()
    job = Job.objects.get(state=Job.State.FAILED)
    assert "500" in job.error and "secret-path" not in job.error
    assert "could not be sent" in client.get(reverse("alerts:list")).text

    webhook.status, webhook.received = 200, []
    retry(job)
    catch_up()
    assert len(webhook.received) == len(mailbox.received) == 1
    assert Delivery.current().errors == {}


def test_an_administrator_sets_up_and_tests_each_channel(client, webhook, mailbox):
    email = {"channel": "email", "recipients": "a@example.org; b@example.org", **mailbox.fields}
    for fields in (email, {"channel": "webhook", "webhook_url": webhook.url}):
        assert "test message was sent" in client.post(PAGE, fields | {"test": 1}, follow=True).text
    assert mailbox.received[0]["To"] == "a@example.org, b@example.org"
    assert "http://testserver/alerts/" in webhook.received[0]["text"]
    assert len(Delivery.current().channels) == 2


def test_a_redirect_is_not_followed(client, webhook):
    webhook.status = 307
    fields = {"channel": "webhook", "webhook_url": webhook.url, "test": 1}
    assert "never followed" in client.post(PAGE, fields, follow=True).text
    assert len(webhook.received) == 1


def test_a_server_without_encryption_gets_no_mail_when_it_is_asked_for(client, mailbox):
    fields = {"channel": "email", "recipients": "a@example.org", "test": 1, **mailbox.fields}
    page = client.post(PAGE, fields | {"smtp_security": "starttls"}, follow=True).text
    assert "did not take the message" in page and not mailbox.received


def test_the_password_is_kept_unseen_and_only_for_its_own_server(client, mailbox):
    fields = {"channel": "email", "smtp_user": "me", **mailbox.fields}
    assert (
        "hunter2" not in client.post(PAGE, fields | {"smtp_password": "hunter2"}, follow=True).text
    )
    client.post(PAGE, fields | {"recipients": "a@example.org"})
    assert Delivery.current().smtp_password == "hunter2"
    assert "Give the password" in client.post(PAGE, fields | {"smtp_host": "localhost"}).text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"channel": "webhook", "webhook_url": "hooks.example.org/a"}, "Give a whole address"),
        ({"channel": "webhook", "webhook_url": "http://[/"}, "Give a whole address"),
        ({"channel": "email", "recipients": "nobody"}, "nobody is not an e-mail address"),
        ({"channel": "email", "recipients": "a@example.org"}, "This is needed"),
    ],
)
def test_bad_settings_are_explained_and_not_saved(client, fields, message):
    assert message in client.post(PAGE, fields).text
    assert not Delivery.objects.exists()


def test_an_analyst_may_not_see_the_settings(client_for, analyst):
    assert client_for(analyst).get(PAGE).status_code == 403
