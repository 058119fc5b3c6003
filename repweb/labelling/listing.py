"""Pages through a filter's mentions, newest first, at the same cost for any page."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.core.exceptions import BadRequest
from django.db.models import Count, Q, QuerySet

from repweb.mentions.filters import BIGGEST_ID, MentionFilter
from repweb.mentions.models import Mention

PAGE_SIZE = 30
# A text with more copies than this is stepped over by the database, not read copy by copy.
MANY_COPIES = 50
# After this many reads that found mostly copies, a page is sent short.
MAX_READS = 8

type Text = tuple[int, int]  # an entity's id and a copy key


class Place(NamedTuple):
    """A mention's place in the order. As text, it is the cursor for the page after it."""

    created_at: datetime | None
    pk: int

    def __str__(self) -> str:
        moment = self.created_at and self.created_at.astimezone(UTC).replace(tzinfo=None)
        return f"{moment.isoformat() if moment else ''}_{self.pk}"

    @classmethod
    def parse(cls, cursor: str) -> Place:
        try:
            moment, pk = cursor.split("_")
            created_at = datetime.fromisoformat(moment).replace(tzinfo=UTC) if moment else None
            return cls(created_at, min(int(pk), BIGGEST_ID))
        except ValueError:
            raise BadRequest("after: This is not a place in the list.") from None

    def and_before(self) -> Q:
        same = Q(created_at=self.created_at, pk__gte=self.pk)
        if self.created_at is None:
            return same | Q(created_at__isnull=False)
        return same | Q(created_at__gt=self.created_at)


class Row(NamedTuple):
    mention: Mention
    copies: int  # within the filter, itself included; 1 if copies are not collapsed


class Page(NamedTuple):
    rows: list[Row]
    next: str  # the cursor; empty on the last page


def with_details(mention_ids: Sequence[int]) -> list[Mention]:
    """In the order given, with all that a template shows of them."""
    mentions = Mention.objects.select_related("tweet", "entity", "prediction")
    found = mentions.defer("entity__context").in_bulk(mention_ids)
    return [found[pk] for pk in mention_ids if pk in found]


def list_mentions(
    selection: MentionFilter, after: str = "", *, collapse: bool = True, size: int = PAGE_SIZE
) -> Page:
    """With `collapse`, each text is listed once, at its newest copy."""
    start = Place.parse(after) if after else None
    if collapse:
        found, rest = _collapsed(selection, start, size)
    else:
        places = [place for place, _ in _read(selection, Q(), start, size + 1)]
        found = dict.fromkeys((place.pk for place in places[:size]), 1)
        rest = places[size - 1] if len(places) > size else None
    rows = [Row(mention, found[mention.pk]) for mention in with_details(list(found))]
    return Page(rows, str(rest or ""))


def _collapsed(
    selection: MentionFilter, start: Place | None, size: int
) -> tuple[dict[int, int], Place | None]:
    """The copies of each mention to list, and where the next page starts."""
    found: dict[int, int] = {}
    seen: set[Text] = set()
    skipped, place, window = Q(), start, 2 * size
    for _ in range(MAX_READS):
        rows = _read(selection, skipped, place, window)
        counts = copy_counts(selection.mentions(), {text for _, text in rows} - seen, start)
        for here, text in rows:
            if text not in seen and text in counts:
                copies, listed = counts[text]
                if not listed and len(found) == size:
                    return found, place
                seen.add(text)
                if not listed:
                    found[here.pk] = copies
                if copies > MANY_COPIES:
                    skipped &= ~Q(entity=text[0], copy_key=text[1])
            place = here
        if len(rows) < window:
            return found, None
        window = min(2 * window, 1000)
    return found, place


def copy_counts(
    mentions: QuerySet[Mention], texts: set[Text], up_to: Place | None = None
) -> dict[Text, tuple[int, int]]:
    """How many of the mentions have each text, and how many of those are listed `up_to` a place."""
    copies = mentions.filter(copy_key__in={key for _, key in texts})
    listed = Count("pk", filter=up_to.and_before() if up_to else Q(pk=None))
    rows = copies.values_list("entity_id", "copy_key").annotate(copies=Count("*"), listed=listed)
    return {(entity_id, key): (count, before) for entity_id, key, count, before in rows}


def _read(
    selection: MentionFilter, condition: Q, after: Place | None, limit: int
) -> list[tuple[Place, Text]]:
    rows: list[tuple[datetime | None, int, int, int]] = []
    for part in _following(after):
        if len(rows) < limit:
            mentions = selection.mentions().filter(condition, part)
            newest = mentions.order_by(*Mention.NEWEST_FIRST)[: limit - len(rows)]
            rows += newest.values_list("created_at", "pk", "entity_id", "copy_key")
    return [(Place(created_at, pk), (entity_id, key)) for created_at, pk, entity_id, key in rows]


def _following(place: Place | None) -> Iterator[Q]:
    """Conditions that the index can serve, in order. Undated mentions come last."""
    if place is None:
        yield Q()
    elif place.created_at is None:
        yield Q(created_at=None, pk__lt=place.pk)
    else:
        yield Q(created_at__lte=place.created_at) & ~place.and_before()
        yield Q(created_at=None)
