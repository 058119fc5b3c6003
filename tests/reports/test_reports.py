import re
from datetime import timedelta
from html import unescape
from io import BytesIO

import pytest
from django.urls import reverse
from python_calamine import CalamineWorkbook

from repweb.imports.erasing import erase_author
from repweb.jobs.running import run_jobs
from repweb.mentions.models import Mention
from repweb.reports.documents import report_html, report_xlsx
from repweb.reports.models import Quote, Report
from repweb.reports.requests import start_report
from repweb.stories.muting import mute_author
from tests.stories.posts import APP, DAY, FINE, add_crisis, add_posts, attribute, catch_up
from tests.support.factories import make_entity

LAST_WEEK = {"start": DAY - timedelta(6), "end": DAY}
MARKUP = "=1+1 <script>alert(1)</script><img src=x>"


def write(entity, parameters=LAST_WEEK, **options):
    report = start_report(entity, parameters, **options)
    run_jobs(report.job)
    report.refresh_from_db()
    assert report.is_ready, report.job.error
    return report


def words(report):
    body = report_html(report).decode().partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def sheets(content):
    book = CalamineWorkbook.from_filelike(BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


@pytest.fixture
def crisis(entity):
    return add_crisis(entity)


@pytest.fixture
def rival(db):
    rival = make_entity("Harbour")
    add_crisis(rival, size=0)
    return rival


def test_its_sentences_come_from_the_figures_and_it_groups_stories_first(entity, crisis, rival):
    text = words(write(entity))
    for sentence in (
        "Sentiment towards Tidewater Bank fell, and was positive.",
        "Of 76 posts, 56 positive and 20 negative, net sentiment was +0.47.",
        "It was +1.00 in the period before. Most of the change came from Governance",
        "In Governance, the share of the talk went from 0% to 26%.",
        "ranked 2nd of the 2 compared, and its share of voice was 58%.",
        "Rise of negative posts in Governance",
        "The greatest threat was",
        "accuracy on Tidewater Bank is not known",
        "Model version. Starter",
    ):
        assert sentence in text
    assert any(post in text for post in FINE)


def test_the_workbook_holds_the_same_numbers(entity, crisis, rival):
    book = sheets(report_xlsx(write(entity, commentary="Call the client.")))
    assert list(book) == ["Summary", "Dimensions", "Over time", "Competitors", "Stories", "Alerts"]
    assert book["Dimensions"][1][:7] == ["All", 100, 76, 56, 0, 20, 0.474]
    assert sum(row[2] for row in book["Over time"][1:]) == 76
    assert book["Stories"][1][3] == 20 and book["Stories"][1][-1] in FINE
    assert book["Summary"][-1] == ["Commentary", "Call the client."]


def test_it_is_self_contained_and_users_text_stays_text(db):
    entity = make_entity(MARKUP)
    add_posts(entity, [f"{MARKUP} {post}" for post in FINE], author=MARKUP, polarity="negative")
    report = write(entity, commentary=MARKUP)
    html = report_html(report).decode()
    assert not re.search(r"<(script|img|link|iframe|a)\b|url\(|@import|https?:|QUOTE", html)
    assert words(report).count(MARKUP) > 4
    assert ["Entity", MARKUP] in sheets(report_xlsx(report))["Summary"]


def test_a_change_is_withheld_and_what_is_left_out_is_said(entity, crisis):
    add_posts(entity, APP, author="bot", polarity="negative")
    add_posts(entity, APP, relevance="unrelated")
    mute_author(entity, "bot", True)
    text = words(write(entity, {"start": DAY - timedelta(20), "end": DAY}))
    assert "No comparison with an earlier period is given." in text
    assert "Left out: 4 posts not about it; 4 posts muted as noise." in text
    assert "With them, net sentiment would be +0.65." in text
    assert "No data covers 10–16 Feb 2026." in text


@pytest.mark.parametrize(
    ("day", "parameters", "verdict"),
    [
        (None, {}, "Too few posts"),
        (DAY, {"weight": "reach", "polarity": "neutral"}, "Tidewater Bank"),
        (DAY, {"start": "2020-01-01", "end": "2020-01-31"}, "No posts about"),
    ],
)
def test_thin_data_makes_a_modest_report(entity, day, parameters, verdict):
    add_posts(entity, APP[:1], day)
    report = write(entity, parameters)
    assert verdict in words(report) and sheets(report_xlsx(report))


def test_one_click_and_commentary_keep_the_archive_as_it_was(entity, crisis, analyst, client_for):
    client = client_for(analyst)
    page = client.post(reverse("reports:create", args=[entity.pk]), follow=True)
    assert "<progress" in page.text
    catch_up()
    first = Report.objects.get()
    sent = client.get(reverse("reports:html", args=[first.pk])).getvalue()

    Mention.objects.update(polarity_predicted=1)
    client.post(reverse("reports:comment", args=[first.pk]), {"commentary": "Act now."})
    second = Report.objects.first()
    assert client.get(reverse("reports:html", args=[first.pk])).getvalue() == sent
    assert words(second).replace("Analyst’s commentary Act now. ", "") == words(first)
    assert "Act now." in words(second) and second.model_version == "Starter"


def test_an_entity_without_posts_gets_a_message(entity, analyst, client_for):
    page = client_for(analyst).post(reverse("reports:create", args=[entity.pk]))
    assert "no posts about Tidewater Bank" in page.text and not Report.objects.exists()


def test_a_viewer_needs_every_entity_in_a_report(entity, crisis, rival, viewer, client_for):
    client = client_for(viewer)
    compared, alone = write(entity), write(entity, with_competitors=False)

    def answers(report):
        views = ("report", "document", "html", "xlsx")
        return {
            client.get(reverse(f"reports:{view}", args=[report.pk])).status_code for view in views
        }

    assert (answers(compared), answers(alone)) == ({404}, {200})
    assert list(client.get(reverse("reports:list")).context["page"]) == [alone]
    assert "Harbour" not in words(alone)
    viewer.granted.add(rival)
    assert answers(compared) == {200}


def test_erasure_reaches_the_archive_but_not_its_figures(entity, crisis):
    attribute(crisis, "leaker")
    report = write(entity)
    assert "@leaker" in words(report) and "fees" in words(report)
    erase_author("leaker")
    catch_up()
    stored = str([Report.objects.values().get(), *Quote.objects.values()])
    for text in (words(report), str(sheets(report_xlsx(report))), stored):
        assert "leaker" not in text and "fees" not in text
    assert "[erased]" in words(report) and "Of 76 posts" in words(report)
