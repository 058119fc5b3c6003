from functools import cache
from zoneinfo import available_timezones

from django import forms

from repweb.entities.models import Entity


@cache
def time_zone_choices() -> list[tuple[str, str]]:
    # Only Area/City names: PostgreSQL reads short ones such as CET as fixed offsets.
    areas = ("Af", "Am", "An", "Ar", "As", "At", "Au", "Eu", "In", "Pa")
    names = sorted(name for name in available_timezones() if "/" in name and name.startswith(areas))
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class EntityForm(forms.ModelForm[Entity]):
    time_zone = forms.ChoiceField(
        choices=time_zone_choices, initial="UTC", help_text="Where its charts' days begin and end."
    )

    class Meta:
        model = Entity
        fields = [
            "name",
            "full_name",
            "aliases",
            "handles",
            "domain",
            "description",
            "wikipedia",
            "time_zone",
        ]
        labels = {"handles": "Its own handles", "wikipedia": "Wikipedia article"}
        widgets = {"description": forms.Textarea(attrs={"rows": 2})}
        help_texts = {
            "name": "As people write it in posts.",
            "aliases": "Other names, separated by commas.",
            "handles": "Separated by commas. Their posts are kept apart from what others say.",
            "domain": "Its industry, such as banking. Entities in one domain are compared.",
            "description": "One line on what it does. This tells it apart from its namesakes.",
        }
