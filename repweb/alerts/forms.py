import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import validate_email

from repweb.alerts.models import Delivery

MOST_RECIPIENTS = 50


class RecipientsField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        addresses = list(dict.fromkeys(re.findall(r"[^\s,;]+", super().clean(value))))
        if len(addresses) > MOST_RECIPIENTS:
            raise forms.ValidationError(f"Give at most {MOST_RECIPIENTS} addresses.")
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(f"{address} is not an e-mail address.") from None
        return addresses


class EmailForm(forms.ModelForm[Delivery]):
    recipients = RecipientsField(
        label="Send to",
        required=False,
        max_length=5000,
        help_text="Separated by commas. They get every entity's alerts. Empty turns e-mail off.",
    )
    smtp_port = forms.IntegerField(label="Port", min_value=1, max_value=65535)
    smtp_password = forms.CharField(
        label="Password",
        required=False,
        max_length=500,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Leave it empty to keep the saved one.",
    )

    class Meta:
        model = Delivery
        fields = [
            "recipients",
            "sender",
            "smtp_host",
            "smtp_port",
            "smtp_security",
            "smtp_user",
            "smtp_password",
        ]
        labels = {
            "sender": "Send from",
            "smtp_host": "Mail server (SMTP)",
            "smtp_security": "Encryption",
            "smtp_user": "User name",
        }

    def clean_smtp_host(self) -> str:
        host = self.cleaned_data["smtp_host"]
        if not re.fullmatch(r"[\w.-]*|[\da-fA-F:]*::[\da-fA-F:]*", host):
            raise forms.ValidationError("Give the server's name alone, such as mail.example.org.")
        return host

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        for name in ("sender", "smtp_host"):
            if data.get("recipients") and data.get(name) == "":
                self.add_error(name, "This is needed to send e-mail.")
        if not data.get("smtp_user"):
            data["smtp_password"] = ""
        elif data.get("smtp_password") == "":
            # A saved password is never tried on another server.
            moved = {"smtp_host", "smtp_port", "smtp_security", "smtp_user"} & {*self.changed_data}
            if moved or not self.instance.smtp_password:
                self.add_error("smtp_password", "Give the password for this server and user.")
            else:
                data["smtp_password"] = self.instance.smtp_password
        return data


class WebhookForm(forms.ModelForm[Delivery]):
    webhook_url = forms.CharField(
        label="Address",
        required=False,
        max_length=2000,
        help_text="An incoming webhook of Slack, or of anything that takes its format. "
        "Empty turns it off.",
    )

    class Meta:
        model = Delivery
        fields = ["webhook_url"]

    def clean_webhook_url(self) -> str:
        url = self.cleaned_data["webhook_url"]
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if url and (not usable or not url.isprintable() or " " in url):
            raise forms.ValidationError(
                "Give a whole address that starts with https:// or http://."
            )
        return url
