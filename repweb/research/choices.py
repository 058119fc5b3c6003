"""Pinned and banned categories. They hold for every entity, since they share one model."""

from classifier.papers.dominance import CategoryChoices
from repweb.accounts.models import User
from repweb.research.models import CategoryChoice


def category_choices(sample: bool = False) -> CategoryChoices:
    stored = list(CategoryChoice.objects.filter(is_sample=sample))
    return CategoryChoices(
        pinned=frozenset(choice.title for choice in stored if choice.is_pinned),
        banned=frozenset(choice.title for choice in stored if not choice.is_pinned),
    )


def choose_category(user: User, title: str, pinned: bool | None, sample: bool = False) -> None:
    """Pins the category, bans it, or with None withdraws either."""
    if pinned is None:
        CategoryChoice.objects.filter(title=title, is_sample=sample).delete()
    else:
        CategoryChoice.objects.update_or_create(
            title=title, is_sample=sample, defaults={"is_pinned": pinned, "user": user}
        )
