from django import forms

from classifier.tasks import DIMENSION_METHODS, FILTER_METHODS
from repweb.entities.models import Entity


def _method_field(methods: tuple[str, ...]) -> forms.ChoiceField:
    choices = [("", "Keep as it is"), *((method, method) for method in methods)]
    return forms.ChoiceField(choices=choices, required=False)


class RetrainForm(forms.Form):
    entity = forms.ModelChoiceField(
        Entity.objects.defer("context"), required=False, label="For", empty_label="All entities"
    )
    dimension_method = _method_field(DIMENSION_METHODS)
    filter_method = _method_field(FILTER_METHODS)
