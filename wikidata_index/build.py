"""Turns what the sources staged into a snapshot: numbers, redirects, matrices and tries."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress, groupby
from operator import itemgetter
from pathlib import Path

import marisa_trie
import numpy as np

from wikidata_index import arrays
from wikidata_index.arrays import IntegerMap, Lines
from wikidata_index.errors import LoadError
from wikidata_index.progress import Progress
from wikidata_index.staging import TERM_SEPARATOR, Pairs, Staging, Texts, Titles, keys
from wikidata_index.titles import DISAMBIGUATION_SUFFIXES, MAINTENANCE_PARENTS, is_maintenance

type Numbering = Callable[[np.ndarray], np.ndarray]
"""From keys to numbers in the snapshot, or to -1 for what it leaves out."""


def build_snapshot(staging: Staging, folder: Path, progress: Progress) -> None:
    folder.mkdir()
    progress("Resolving redirects", 0)
    numbers, targets = _number_pages(staging, folder)
    page_count = len(targets)
    # The extra item sends -1 to -1.
    followed = np.append(targets, np.int32(-1))
    articles = np.where(followed == np.arange(page_count + 1), followed, -1)

    def article(found: np.ndarray) -> np.ndarray:
        return articles[numbers[found]]

    def target(found: np.ndarray) -> np.ndarray:
        return followed[numbers[found]]

    progress("Building the category graph", 0.3)
    category, category_count = _number_categories(staging, folder)
    memberships = _numbered(staging.memberships, article, category)
    arrays.save_matrix(folder, "memberships", page_count, memberships)
    _save_transpose(folder, "memberships", "members", category_count)
    parents = _without_loops(_numbered(staging.parents, category, category))
    arrays.save_matrix(folder, "parents", category_count, parents)
    _save_transpose(folder, "parents", "subcategories", category_count)

    progress("Building the link graph", 0.5)
    for name, pairs in ("outlinks", staging.links), ("senses", staging.senses):
        linked = _without_loops(_numbered(pairs, article, target))
        arrays.save_matrix(folder, name, page_count, linked)
    _save_transpose(folder, "outlinks", "inlinks", page_count)
    redirects = np.flatnonzero(articles[:-1] < 0)
    arrays.save_matrix(folder, "redirects", page_count, [(targets[redirects], redirects)])
    lowered = Lines(folder, "titles-lowered")
    flagged = [articles[lowered.find(suffix, page_count)] for suffix in DISAMBIGUATION_SUFFIXES]
    flagged.append(article(staging.disambiguations.read()))
    is_flagged = np.isin(np.arange(page_count), np.concatenate(flagged))
    arrays.save(folder / "disambiguations", [is_flagged])

    progress("Indexing phrases", 0.7)
    _save_phrases(folder, targets)
    Lines.save(folder, "abstracts", _merged(staging.abstracts, article, itemgetter(-1)))
    Lines.save(folder, "infoboxes", _merged(staging.infoboxes, article, _distinct_terms))


def follow_redirects(steps: np.ndarray) -> np.ndarray:
    """Where each chain ends, or -1 for a loop or a dead end. An article steps to itself."""
    ends = np.append(steps, np.intp(-1))
    is_article = ends == np.arange(len(ends))
    for _ in range(len(ends).bit_length()):  # each pass doubles the distance covered
        further = ends[ends]
        if np.array_equal(further, ends):
            break
        ends = further
    return np.where(is_article[ends], ends, -1)[:-1]


def _number_pages(staging: Staging, folder: Path) -> tuple[IntegerMap, np.ndarray]:
    """Each page's number by its key, and the article that each number stands for."""
    distinct, first_lines = np.unique(staging.pages.owners.read(), return_index=True)
    steps = np.arange(len(distinct), dtype=np.int32)
    places = IntegerMap(distinct, steps, missing=-1)
    for sources, targets in staging.redirects.blocks():
        known = places[sources]
        steps[known[known >= 0]] = places[targets][known >= 0]
    ends = follow_redirects(steps)
    kept = np.flatnonzero(ends >= 0)
    if not len(kept):
        raise LoadError("The source holds no articles.")
    numbers = np.full(len(distinct), -1, np.int32)
    numbers[kept] = _save_titles(staging.pages, first_lines[kept], folder, "titles")
    articles = np.empty(len(kept), np.int32)
    articles[numbers[kept]] = numbers[ends[kept]]
    arrays.save(folder / "targets", [articles])
    return IntegerMap(distinct, numbers, missing=-1), articles


def _number_categories(staging: Staging, folder: Path) -> tuple[Numbering, int]:
    owners = staging.categories.owners.read()
    distinct, first_lines = np.unique(owners, return_index=True)
    names = _chosen(staging.categories, first_lines)
    marked = keys(MAINTENANCE_PARENTS)
    dropped = [
        staging.hidden_categories.read(),
        keys([name for name in names if not name or is_maintenance(name)]),
        *(children[np.isin(parents, marked)] for children, parents in staging.parents.blocks()),
    ]
    kept = ~np.isin(distinct, np.concatenate(dropped))
    numbers = _save_titles(staging.categories, first_lines[kept], folder, "categories")
    return IntegerMap(distinct[kept], numbers, missing=-1).__getitem__, len(numbers)


def _chosen(titles: Titles, lines: np.ndarray) -> Iterator[str]:
    """The titles on these lines, in the file's order."""
    wanted = np.zeros(len(titles.owners.read()), bool)
    wanted[lines] = True
    return compress(titles, wanted.tobytes())


def _save_titles(titles: Titles, lines: np.ndarray, folder: Path, name: str) -> np.ndarray:
    """Returns the number of each line's title, which is its place in the trie."""
    trie = _save_trie(folder / f"{name}.trie", _chosen(titles, lines))
    numbers = np.empty(len(lines), np.int32)
    numbers[np.argsort(lines)] = np.fromiter(map(trie.key_id, _chosen(titles, lines)), np.int32)
    lowered = map(str.lower, map(trie.restore_key, range(len(trie))))
    Lines.save(folder, f"{name}-lowered", enumerate(lowered))
    return numbers


def _save_trie(path: Path, words: Iterable[str]) -> marisa_trie.Trie:
    trie = marisa_trie.Trie(words, num_tries=1)  # half as large again, and a third faster
    path.write_bytes(trie.tobytes())
    return trie


def _save_phrases(folder: Path, targets: np.ndarray) -> None:
    def lowered() -> Iterator[str]:
        with (folder / "titles-lowered.text").open(encoding="utf-8", newline="\n") as file:
            file.readline()
            yield from (line.rstrip("\n") for line in file)

    trie = _save_trie(folder / "phrases.trie", lowered())
    phrases = np.fromiter(map(trie.key_id, lowered()), np.int32)
    inlinks = arrays.row_lengths(arrays.mapped_matrix(folder, "inlinks", len(targets)), targets)
    best_first = np.lexsort((-inlinks, targets != np.arange(len(targets)), phrases))
    winners = best_first[np.diff(phrases[best_first], prepend=-1) != 0]
    arrays.save(folder / "phrase-pages", [targets[winners]])


def _numbered(
    pairs: Pairs, source: Numbering, target: Numbering
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for source_keys, target_keys in pairs.blocks():
        rows, columns = source(source_keys), target(target_keys)
        known = (rows >= 0) & (columns >= 0)
        yield rows[known], columns[known]


def _without_loops(
    blocks: Iterable[tuple[np.ndarray, np.ndarray]],
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return ((rows[rows != columns], columns[rows != columns]) for rows, columns in blocks)


def _save_transpose(folder: Path, name: str, new_name: str, width: int) -> None:
    cells = arrays.cells(arrays.mapped_matrix(folder, name, width))
    arrays.save_matrix(folder, new_name, width, ((columns, rows) for rows, columns in cells))


def _merged(
    texts: Texts, article: Numbering, merge: Callable[[list[str]], str]
) -> Iterator[tuple[int, str]]:
    """One line for each article, in order, from all the lines that sources gave for it."""
    pages = article(texts.owners.read())
    with texts.path.open("rb") as file:
        starts = np.append(0, np.fromiter(map(len, file), np.int64).cumsum())
    data = arrays.mapped_bytes(texts.path)
    for page, lines in groupby(np.argsort(pages, kind="stable"), pages.__getitem__):
        if page >= 0 and (
            text := merge([data[starts[n] : starts[n + 1] - 1].decode() for n in lines])
        ):
            yield int(page), text


def _distinct_terms(lines: list[str]) -> str:
    terms = dict.fromkeys(term for line in lines for term in line.split(TERM_SEPARATOR) if term)
    return TERM_SEPARATOR.join(terms)
