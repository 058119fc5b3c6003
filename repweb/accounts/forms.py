from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

from repweb.accounts import throttle
from repweb.accounts.models import ApiToken, User


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        assert self.request
        if not throttle.admit(self.request, username):
            raise forms.ValidationError(
                f"Too many failed attempts. Try again in {throttle.WINDOW_MINUTES} minutes.",
                code="throttled",
            )
        cleaned = super().clean()
        if self.user_cache:
            throttle.forget(username)
        return cleaned


class AdministratorForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""


class UserForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["username", "role", "granted", "is_active"]
        labels = {"granted": "Entities", "is_active": "May sign in"}
        widgets = {"granted": forms.CheckboxSelectMultiple}
        help_texts = {
            "username": "",
            "role": "Viewers read. Analysts also upload, label and train. "
            "Administrators also manage users, Wikipedia and alert delivery.",
            "granted": "A viewer sees only these. The other roles see every entity.",
            "is_active": "",
        }


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]
        labels = {"name": "What the token is for"}
