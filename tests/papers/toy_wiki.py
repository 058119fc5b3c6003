"""A Wikipedia of a few pages, held in dictionaries."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array


def _matrix(pairs, shape):
    matrix = np.zeros(shape, bool)
    for row, column in pairs:
        matrix[row, column] = True
    return csr_array(matrix)


class ToyWiki:
    """`articles` maps titles to their categories, and `tree` categories to their children."""

    version = "toy"

    def __init__(self, articles, tree=(), links=(), redirects=(), abstracts=(), infoboxes=()):
        tree, links = dict(tree), dict(links)
        self._abstracts, self._infoboxes = dict(abstracts), dict(infoboxes)
        self._titles = list(dict.fromkeys([*articles, *links, *chain(*links.values())]))
        self._categories = list(
            dict.fromkeys([*chain(*articles.values()), *tree, *chain(*tree.values())])
        )
        page, category = self._titles.index, self._categories.index
        self._pages = {title: page(title) for title in self._titles}
        self._pages |= {source: page(target) for source, target in dict(redirects).items()}
        self._phrases = {title.lower(): number for title, number in self._pages.items()}
        pages, categories = len(self._titles), len(self._categories)
        self.memberships = _matrix(
            [(page(title), category(c)) for title, own in articles.items() for c in own],
            (pages, categories),
        )
        self.subcategories = _matrix(
            [(category(parent), category(c)) for parent, own in tree.items() for c in own],
            (categories, categories),
        )
        self.outlinks = _matrix(
            [(page(source), page(t)) for source, own in links.items() for t in own], (pages, pages)
        )
        self.members = csr_array(self.memberships.T)
        self.inlinks = csr_array(self.outlinks.T)

    def for_language(self, language):
        return self

    def prefixes(self, text):
        return sorted((phrase for phrase in self._phrases if text.startswith(phrase)), key=len)

    def page_for_phrase(self, phrase):
        return self._phrases.get(phrase)

    def page_for_title(self, title):
        return self._pages.get(title)

    def title(self, page):
        return self._titles[page]

    def category_for_title(self, title):
        return self._categories.index(title) if title in self._categories else None

    def category_title(self, category):
        return self._categories[category]

    def senses(self, name):
        return [
            page
            for page, title in enumerate(self._titles)
            if title.lower().partition(" (")[0] == name.lower()
        ]

    def abstract(self, page):
        return self._abstracts.get(self._titles[page], "")

    def pages_with_abstracts(self):
        return np.array(sorted(map(self._titles.index, self._abstracts)), int)

    def infobox_terms(self, page):
        return self._infoboxes.get(self._titles[page], [])


def two_jaguars():
    return ToyWiki(
        articles={
            "Jaguar (car maker)": ["Car makers", "Companies established in 1922"],
            "Jaguar": ["Big cats"],
            "Saloon": ["Car body styles"],
            "Engine": ["Car parts"],
            "Showroom": ["Retailing"],
            "Coventry": ["Cities"],
            "Rainforest": ["Habitats"],
            "Prey": ["Ecology"],
            "Cub": ["Young animals"],
            "Zoo": ["Animal keeping"],
        },
        links={
            "Jaguar (car maker)": ["Saloon", "Engine", "Coventry", "Motor industry", "Vehicle"],
            "Jaguar": ["Rainforest", "Prey", "Cub", "Wildlife", "Mammal"],
            "Saloon": ["Vehicle", "Motor industry", "Engine"],
            "Engine": ["Vehicle", "Motor industry"],
            "Showroom": ["Vehicle", "Saloon"],
            "Coventry": ["Motor industry", "Jaguar (car maker)"],
            "Motor industry": ["Jaguar (car maker)", "Saloon", "Engine", "Showroom", "Coventry"],
            "Rainforest": ["Wildlife", "Mammal"],
            "Prey": ["Wildlife", "Mammal"],
            "Cub": ["Mammal", "Wildlife"],
            "Zoo": ["Wildlife", "Cub"],
            "Wildlife": ["Jaguar", "Rainforest", "Prey", "Cub", "Zoo"],
        },
        abstracts={
            "Jaguar (car maker)": "Jaguar builds fast cars in Coventry and sells them in America.",
            "Jaguar": "The jaguar is a spotted cat that hunts in the forests of America.",
        },
        infoboxes={"Jaguar (car maker)": ["Saloon", "Engine"]},
    )
