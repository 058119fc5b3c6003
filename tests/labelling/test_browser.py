import pytest
from django.urls import reverse
from playwright.sync_api import expect

from classifier.tasks import Task
from repweb.mentions.codes import class_name
from repweb.mentions.models import Label, Mention
from repweb.training.models import AuditDraw
from tests.support.factories import make_mention

TEXTS = ["Staff walk <b>out</b>", "Card declined", "A record profit", "New chief named", "Low tide"]


@pytest.fixture(scope="module", autouse=True)
def orm_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def page(analysts_browser, entity):
    for text in TEXTS * 2:
        make_mention(entity, text)
    analysts_browser.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    return analysts_browser.new_page()


def labels(text):
    """Those of each copy of the text."""
    return [
        [class_name(task, getattr(mention, f"{task}_label")) for task in Task]
        for mention in Mention.objects.filter(tweet__text=text).order_by("pk")
    ]


def press(page, *keys):
    """Returns the text that was on show."""
    text = page.locator("[data-text]").inner_text()
    for key in keys:
        page.keyboard.press(key)
    return text


def open_queue(page, view, entity):
    page.goto(reverse(view, args=[entity.pk]))
    expect(page.locator("[data-text]")).to_be_visible()


def test_keys_alone_work_the_review_queue(page, entity):
    open_queue(page, "labelling:review", entity)
    corrected = press(page, "3", "n", "Enter")
    unrelated = press(page, "u")
    skipped = press(page, "s")
    undone = press(page, "5", "Enter", "z")
    assert press(page, "s") == undone
    confirmed = press(page, "c", "Enter")
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    expect(page.locator("[data-count]")).to_have_text("3 labelled")

    assert {corrected, unrelated, skipped, undone, confirmed} == set(TEXTS)
    assert labels(corrected) == [["related", "Workplace", "negative"]] * 2
    assert labels(unrelated) == [["unrelated", "", ""]] * 2
    assert labels(skipped) == labels(undone) == [["", "", ""]] * 2
    assert sorted(labels(confirmed)) == [
        ["", "", ""],
        ["related", "Products & Services", "neutral"],
    ]


def test_the_next_tweet_does_not_wait_and_a_failed_save_is_told(page, entity):
    open_queue(page, "labelling:review", entity)
    page.route("**/tweets/*/review/", lambda route: route.abort())
    lost = press(page, "u")
    assert press(page) != lost
    expect(page.get_by_role("alert")).to_contain_text("A label was not saved")
    press(page, "s")
    assert press(page) == lost


def test_an_audit_shows_no_prediction(page, entity):
    open_queue(page, "labelling:audit", entity)
    expect(page.locator(".choice[aria-pressed=true]")).to_have_count(0)
    press(page, "Enter", "7", "p")
    expect(page.locator("[data-count]")).to_have_text("1 labelled")
    answered = AuditDraw.objects.exclude(action=None).get()
    assert list(map(answered.answers.get, Task)) == ["related", "Performance", "positive"]


def test_a_correction_is_applied_to_copies_and_undone(page, entity):
    page.goto(reverse("labelling:entity_tweets", args=[entity.pk]))
    page.locator(".tweet-row", has_text=TEXTS[0]).get_by_role("button", name="Workplace").click()
    page.get_by_role("button", name="Apply to its 1 copy").click()
    expect(page.locator("#toast")).to_contain_text("Labelled 1 tweet Workplace")
    assert labels(TEXTS[0]) == [["", "Workplace", ""]] * 2
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone for 1 tweet")
    assert Label.objects.latest("pk").origin == Label.Origin.UNDO
