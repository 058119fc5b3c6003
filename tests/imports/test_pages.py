import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from repweb.imports.models import Upload
from repweb.jobs.running import run_jobs
from repweb.mentions.models import Batch, Mention, Tweet
from tests.support.files import as_csv, imported

pytestmark = pytest.mark.usefixtures("handed_on")
ORLA = {"about": "one", "entity_name": "Orla", "start": ""}


@pytest.fixture
def client(analyst, client_for):
    return client_for(analyst)


def send(client, *contents, **fields):
    files = [SimpleUploadedFile("posts.csv", content.encode()) for content in contents]
    return client.post(reverse("imports:upload"), {"files": files, **fields}).url


def test_the_preview_stores_no_posts_and_escapes_their_text(client):
    page = client.get(send(client, pasted="<script>alert(1)</script> hello")).text
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page
    assert not Batch.objects.exists()


def test_a_changed_column_is_remembered_for_that_header(client):
    header = ("text", "English")
    client.post(send(client, as_csv(header, ("hola", "hello"))), ORLA | {"column_text": "English"})
    page = client.get(send(client, as_csv(header, ("adiós", "goodbye")))).text
    assert "goodbye" in page
    assert "adiós" not in page
    imported(as_csv(header, ("gracias", "thanks")))
    run_jobs()
    assert set(Tweet.objects.values_list("text", flat=True)) == {"hello", "thanks"}


def test_ambiguous_dates_hold_the_import_until_answered(client):
    address = send(client, "text,date\nOrla is late,03/04/2025")
    assert "order of its day" in client.post(address, ORLA).text
    assert not Batch.objects.exists()
    done = client.post(address, ORLA | {"date_order": "dmy", "is_partial": "on"})
    assert client.post(address, ORLA).url == done.url
    run_jobs()
    assert (Tweet.objects.get().created_at.month, Batch.objects.get().is_partial) == (4, True)
    assert "3 Apr 2025" in client.get(done.url).text


def test_the_preview_warns_when_most_rows_never_name_the_entity(client):
    address = send(client, "text\nOrla is late\nNice day\nNo news")
    page = client.post(address, {"about": "one", "entity_name": "Orla"}).text
    assert "2 of 3 rows for <strong>Orla</strong> never name it" in page


def test_several_files_start_together_and_a_refused_one_waits(client):
    address = send(client, "text\none", "Date,Count\n2025-01-01,3", "body\ntwo")
    following = client.post(address, ORLA | {"for_all": "on"}, follow=True)
    run_jobs()
    assert Mention.objects.count() == 2
    assert "no post text" in following.text
    client.post(reverse("imports:discard", args=[Upload.objects.get(batch=None).pk]))
    assert Upload.objects.count() == 2


def test_rejected_rows_download_with_line_and_reason(client):
    upload = imported("id,text\n1,fine\n=2,\n")
    response = client.get(reverse("imports:problems", args=[upload.batch_id]))
    lines = response.getvalue().decode("utf-8-sig").splitlines()
    assert lines[1] == 'posts.csv,3,rejected,The row has no text.,"\'=2,"'


def test_deleting_first_says_how_many_labels_would_go(client):
    upload = imported("text,polarity,relevance\na,negative,yes\nb,,")
    address = reverse("imports:delete_batch", args=[upload.batch_id])
    assert "2 mentions</strong> and <strong>2 labels" in client.get(address).text
    run_jobs()
    assert Mention.objects.count() == 2
    progress = client.post(address).url
    run_jobs()
    assert "has been removed" in client.get(progress).text
    assert not Mention.objects.exists()
