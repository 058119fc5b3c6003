import re
from typing import Any

from django import forms

from classifier.tasks import CLASSES, Task
from repweb.entities.models import Entity
from repweb.labelling.guide import CHOICES, TASK_OF
from repweb.labelling.models import Rule
from repweb.mentions.codes import class_code
from repweb.mentions.filters import BIGGEST_ID

CLASS_GROUPS = [(task.capitalize(), [(name, name) for name in CLASSES[task]]) for task in CHOICES]


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        one = forms.IntegerField(min_value=0, max_value=BIGGEST_ID)
        return [one.clean(item) for item in value or ()]


class RuleForm(forms.Form):
    entity = forms.ModelChoiceField(
        Entity.objects.defer("context"),
        required=False,
        label="If a tweet about",
        empty_label="any entity",
    )
    test = forms.ChoiceField(choices=Rule.Test, label="Condition")
    pattern = forms.CharField(max_length=200, label="Words or author")
    label = forms.ChoiceField(choices=[("", "Choose…"), *CLASS_GROUPS], label="Then it is")

    def clean_pattern(self) -> str:
        pattern = self.cleaned_data["pattern"]
        if not re.search(r"[^\W_]", pattern):
            raise forms.ValidationError("Give a word or a name. Signs and emoji are not searched.")
        is_by = self.cleaned_data.get("test") == Rule.Test.IS_BY
        return pattern.lstrip("@").lower() if is_by else pattern

    def rule(self) -> Rule:
        fields = dict(self.cleaned_data)
        name = fields.pop("label")
        return Rule(**fields, task=TASK_OF[name], value=class_code(TASK_OF[name], name))


class BulkForm(forms.Form):
    WITHDRAW = "withdraw"

    label = forms.ChoiceField(
        choices=[("", "Choose a label…"), *CLASS_GROUPS, (WITHDRAW, "Remove people's labels")]
    )
    scope = forms.ChoiceField(choices=[(scope, scope) for scope in ("selected", "all")])
    mention = IdsField(required=False)

    def labels(self) -> dict[Task, str | None]:
        name = self.cleaned_data["label"]
        return dict.fromkeys(Task) if name == self.WITHDRAW else {TASK_OF[name]: name}


class QueueForm(forms.Form):
    task = forms.TypedChoiceField(
        choices=[(task.value, task.value) for task in Task],
        coerce=Task,
        empty_value=None,
        required=False,
    )
    seen = IdsField(required=False)
