"""Shows how a draft would be read under the analyst's choices, without storing anything."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

from repweb.entities.models import Entity
from repweb.imports.assigning import Assigner, name_key
from repweb.imports.matching import Matcher
from repweb.imports.reading import Ambiguous, Options, Outcome, Post, PostFile, Refused, SetAside
from repweb.imports.reading.files import damage_refused, why_no_posts
from repweb.imports.reading.limits import SAMPLE_ROWS
from repweb.imports.reading.posts import PostTable
from repweb.imports.remembering import first_table

SHOWN_POSTS = 8


@dataclass
class EntityShare:
    """The sampled rows that would go to one entity."""

    entity: Entity  # unsaved if the import would make it
    rows: int = 0
    unnamed: int = 0

    @property
    def is_doubtful(self) -> bool:
        return self.unnamed * 2 > self.rows


@dataclass
class Preview:
    table: PostTable | None = None
    refusal: str = ""
    question: Ambiguous | None = None
    posts: list[Post] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    shares: list[EntityShare] = field(default_factory=list)
    unmatched: int = 0
    first_rows: list[tuple[Post, list[str]]] = field(default_factory=list)

    @property
    def sampled(self) -> int:
        return len(self.posts) + len(self.set_aside)

    @property
    def is_whole_file(self) -> bool:
        return self.sampled < SAMPLE_ROWS

    @property
    def undated(self) -> int:
        return sum(post.created_at is None for post in self.posts)

    @property
    def has_labels(self) -> bool:
        return any(post.labels for post in self.posts)

    @property
    def unread_labels(self) -> list[tuple[str, int]]:
        return Counter(why for post in self.posts for why in post.unread_labels).most_common(5)

    @property
    def doubtful_shares(self) -> list[EntityShare]:
        return [share for share in self.shares if share.is_doubtful]

    def assign(self, entity_name: str) -> None:
        assigner = Assigner(entity_name)
        by_id = {entity.pk: entity for entity in assigner.candidates}
        shares: dict[str, tuple[EntityShare, Matcher]] = {}
        self.unmatched, self.first_rows = 0, []
        for post in self.posts:
            if name := entity_name or post.entity:
                entities = [assigner.known(name) or Entity(name=name)]
            else:
                entities = [by_id[pk] for pk in assigner.matches(post)]
            self.unmatched += not entities
            for entity in entities:
                if (key := name_key(entity.name)) not in shares:
                    shares[key] = EntityShare(entity), Matcher([entity])
                share, matcher = shares[key]
                share.rows += 1
                share.unnamed += not matcher.match(post.text, post.author)
            if len(self.first_rows) < SHOWN_POSTS:
                self.first_rows.append((post, [entity.name for entity in entities]))
        self.shares = sorted((share for share, _ in shares.values()), key=lambda s: -s.rows)


def preview(file: IO[bytes], name: str, options: Options) -> Preview:
    result = Preview()
    try:
        with damage_refused():
            source = PostFile(file, name, options)
            result.table = first_table(source)
            if not result.table.has_text_column:
                raise Refused(source.left_out[result.table.table.name])
            _read_sample(result, result.table)
    except Refused as error:
        result.refusal = str(error)
    return result


def _read_sample(result: Preview, table: PostTable) -> None:
    try:
        calendar = table.calendar()
    except Ambiguous as question:
        result.question, calendar = question, None
    for item in islice(table.read(calendar), SAMPLE_ROWS):
        if isinstance(item, Post):
            result.posts.append(item)
        else:
            result.set_aside.append(item)
    if not result.posts and result.is_whole_file:
        faults = (item for item in result.set_aside if item.outcome is Outcome.REJECTED)
        raise Refused(why_no_posts(next(faults, None)))
