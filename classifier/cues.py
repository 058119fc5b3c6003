"""The cues to relevance that need no label: of one post, and of a sample of an entity's posts."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from classifier.encoder import apart_from, described_senses, organisation_odds, senses
from classifier.naming import IN_A_HANDLE, LOWER_CASE, MISSING, SIGNS, NameReader
from classifier.posts import Post

ORGANISATION = "the name is used as an organisation's"
LIKENESS = "likeness to the entity's description"
FEW = "there are few posts to judge by"
OWN_CUES = (
    *SIGNS,
    ORGANISATION,
    "the sense of the name fits the description",
    LIKENESS,
    "another sense of the name fits better",
    "likeness to the name by itself",
)
POST_CUES = (*OWN_CUES, "the entity's other posts that are like this one")
SAMPLE_CUES = (
    "the share of posts that seem related",
    "the name has one sense throughout",
    "that one sense seems to be the entity",
    "that one sense is an ordinary word",
    "some posts are clearly about an organisation",
    "the posts are like the description",
    "the posts are like each other",
    FEW,
    "many authors have the name",
    "posts often do without the name",
)
CUES = (*POST_CUES, *SAMPLE_CUES)
# A rough sum of `OWN_CUES`, by which a sample is judged and its posts vouch for each other.
EVIDENCE = np.array([2, 1, 0.5, 0, -0.3, 0, -0.7, 0, -0.5, 0, 0.4, 10, 6, -5, 0], np.float32)
EVEN_EVIDENCE = 3
ITSELF = 0.995
FEW_POSTS = 6
# A few posts say little about the rest, so a sample starts with this many ordinary ones.
ASSUMED_POSTS, USUAL_SHARE, USUAL_UNITY, USUAL_LIKENESS = 3, 0.7, 0.5, 0.05
# The training data has no greater values.
MOST_NAMESAKES, MOST_LIKENESS, MOST_SPREAD = 0.15, 0.2, 3


def own_cues(
    posts: Sequence[Post],
    embeddings: np.ndarray,
    reader: NameReader,
    name: np.ndarray,
    descriptions: np.ndarray,
) -> np.ndarray:
    """The last two are embeddings: of the bare name; of the entity, then of the other senses."""
    meant = senses(embeddings)
    fits = meant @ described_senses(descriptions).T * name.any()
    # Faint fits are noise, so a rival must be clearly nearer than the entity itself.
    lead = (fits[:, 1:].max(axis=1, initial=0) - fits[:, 0].clip(0.25)).clip(0)
    likeness = apart_from(name, embeddings) @ apart_from(name, descriptions)[0] * name.any()
    odds, bare = organisation_odds(embeddings), meant @ senses(name)
    return np.column_stack([reader.read(posts), odds, fits[:, 0], likeness, lead, bare])


def vouched(directions: np.ndarray, neighbours: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """For each unit vector, the mean evidence of the neighbours that lie the same way."""
    likeness = (directions @ neighbours.T).clip(0)
    likeness[likeness > ITSELF] = 0  # so that a post in the sample fares like any other
    nearness = likeness * likeness * likeness
    return nearness @ evidence / (nearness.sum(axis=1) + 1)


def spread_of(vouched: np.ndarray) -> float:
    """How far a sample falls into kinds of post with much evidence and kinds with little."""
    return min(float(vouched @ vouched / (len(vouched) + ASSUMED_POSTS)) ** 0.5, MOST_SPREAD)


def sample_cues(
    posts: Sequence[Post], embeddings: np.ndarray, name: np.ndarray, cues: np.ndarray
) -> np.ndarray:
    count, columns = len(posts), dict(zip(OWN_CUES, cues.T, strict=True))
    trust = count / (count + ASSUMED_POSTS)
    share = USUAL_SHARE + trust * (expit(cues @ EVIDENCE - EVEN_EVIDENCE).mean() - USUAL_SHARE)
    unity = _agreement(senses(embeddings), USUAL_UNITY)
    # One such author with many posts is more likely the entity itself.
    namesakes = {p.author for p, sign in zip(posts, columns[IN_A_HANDLE], strict=True) if sign}
    return np.array(
        [
            share,
            unity,
            unity * (share - 0.5),
            (unity - 0.3) * columns[LOWER_CASE].mean(),
            np.quantile(columns[ORGANISATION], 0.8),
            columns[LIKENESS].mean(),
            min(_agreement(apart_from(name, embeddings), USUAL_LIKENESS), MOST_LIKENESS),
            FEW_POSTS / (count + FEW_POSTS),
            min(trust * len(namesakes) / count, MOST_NAMESAKES),
            trust * columns[MISSING].mean(),
        ]
    )


def _agreement(vectors: np.ndarray, usual: float) -> float:
    """The mean cosine between two of these unit vectors."""
    count, total = len(vectors), vectors.sum(axis=0)
    between = (total @ total - count) / (count * (count - 1)) if count > 1 else usual
    return usual + (between - usual) * count / (count + ASSUMED_POSTS)
