"""All that the classifier may ask of Wikipedia.

Pages and categories are numbered from 0 within one index. The numbers change
with each load, so anything that is stored refers to titles.
"""

from typing import Protocol

import numpy as np
from scipy.sparse import csr_array


class Wiki(Protocol):
    """One language's Wikipedia. Titles have spaces, and categories no prefix."""

    @property
    def version(self) -> str:
        """Differs between any two wikis and any two loads."""

    @property
    def memberships(self) -> csr_array:
        """Pages by categories, without maintenance categories."""

    @property
    def members(self) -> csr_array:
        """The transpose of `memberships`."""

    @property
    def subcategories(self) -> csr_array:
        """Parent categories by child categories. It has cycles."""

    @property
    def outlinks(self) -> csr_array:
        """Linking pages by linked pages, with redirects resolved."""

    @property
    def inlinks(self) -> csr_array:
        """The transpose of `outlinks`."""

    def prefixes(self, text: str) -> list[str]:
        """The phrases that `text` starts with, shortest first.

        A phrase is an article's or a redirect's title after `str.lower`.
        """

    def page_for_phrase(self, phrase: str) -> int | None:
        """Prefers an article to a redirect, then the more linked page."""

    def page_for_title(self, title: str) -> int | None:
        """The page with this title, after redirects."""

    def title(self, page: int) -> str: ...

    def category_for_title(self, title: str) -> int | None: ...

    def category_title(self, category: int) -> str: ...

    def senses(self, name: str) -> list[int]:
        """The name's disambiguation page; failing that, `Name (qualifier)` and the bare name."""

    def abstract(self, page: int) -> str:
        """The lead paragraph, or an empty string."""

    def pages_with_abstracts(self) -> np.ndarray: ...

    def infobox_terms(self, page: int) -> list[str]: ...


class Wikipedia(Protocol):
    """Every loaded wiki, as of one moment."""

    @property
    def version(self) -> str: ...

    def for_language(self, language: str) -> Wiki | None:
        """That language's wiki, else the default one; None when nothing is loaded."""
