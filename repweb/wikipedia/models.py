from django.core.validators import RegexValidator
from django.db import models


class Contact(models.Model):
    """How Wikimedia can reach the administrator. There is at most one."""

    address = models.CharField(
        "contact",
        max_length=200,
        help_text="An e-mail or web address. Wikimedia asks for one with every request.",
        validators=[
            # It goes between brackets in a header, so: printable ASCII, without brackets.
            RegexValidator(
                r"\A(?=[!-'*-~]+\Z)(?:[^@]+@[^@]+\.[^@]+|https?://.+)\Z",
                "Enter an e-mail address or a web address, in ASCII.",
            )
        ],
    )

    @classmethod
    def current(cls) -> str:
        return cls.objects.values_list("address", flat=True).first() or ""

    @classmethod
    def set(cls, address: str) -> None:
        contact = cls(pk=1, address=address)
        contact.clean_fields()
        contact.save()
