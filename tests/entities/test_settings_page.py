from django.urls import reverse


def test_names_keep_their_commas_and_a_pasted_link_becomes_a_title(entity, analyst, client_for):
    fields = {
        "name": entity.name,
        "aliases": "Tidewater, Inc.\r\n\r\nTWB\r\n",
        "handles": "@Tidewater, tidewaterhelp",
        "wikipedia": "https://en.wikipedia.org/wiki/Tidewater_(bank)",
        "time_zone": "Europe/Madrid",
    }
    client_for(analyst).post(reverse("entities:edit", args=[entity.pk]), fields)
    entity.refresh_from_db()
    assert entity.aliases == ["Tidewater, Inc.", "TWB"]
    assert entity.handles == ["tidewater", "tidewaterhelp"]
    assert entity.wikipedia == "Tidewater (bank)"
