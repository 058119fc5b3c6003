"""What each class means, and the key that gives it."""

from typing import NamedTuple

from classifier.tasks import CLASSES, Task


class Choice(NamedTuple):
    task: Task
    name: str
    short: str
    key: str
    meaning: str


_GUIDE = {
    "related": ("Related", "r", "The name stands for this entity."),
    "unrelated": ("Unrelated", "u", "The name stands for another person, place or thing."),
    "Products & Services": (
        "Products",
        "1",
        "Anything on offer and the experience of it: quality, cost, support, faults, advertising.",
    ),
    "Innovation": ("Innovation", "2", "Being new is the point: inventions, trials, R&D."),
    "Workplace": ("Workplace", "3", "Life as an employee: vacancies, wages, job cuts, disputes."),
    "Citizenship": (
        "Citizenship",
        "4",
        "Effects on people and planet, donations, and the events, teams and places it sponsors.",
    ),
    "Governance": (
        "Governance",
        "5",
        "Honesty and the law: investigations, lawsuits, penalties, state aid, openness.",
    ),
    "Leadership": (
        "Leadership",
        "6",
        "The people at the top and their plans; prizes, league tables, being cited as an expert.",
    ),
    "Performance": (
        "Performance",
        "7",
        "Money and growth: profit, turnover, the stock, takeovers, opening or shutting sites.",
    ),
    "No dimension": ("None", "8", "It is named in passing, and nothing bears on its reputation."),
    "positive": ("Positive", "p", "A reader would think better of the entity."),
    "neutral": ("Neutral", "o", "A reader's opinion would not move."),
    "negative": ("Negative", "n", "A reader would think worse of it, however calm the wording."),
}

CHOICES = {
    task: [Choice(task, name, *_GUIDE[name]) for name in CLASSES[task]]
    for task in (Task.DIMENSION, Task.POLARITY, Task.RELEVANCE)
}
TASK_OF = {name: task for task in Task for name in CLASSES[task]}
