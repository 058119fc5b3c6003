from django.db import migrations, models


class Migration(migrations.Migration):
    """The old rows are of another encoder. Each text is embedded again when it is next needed."""

    dependencies = [("training", "0001_initial")]

    operations = [
        migrations.DeleteModel(name="Embedding"),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entity_id",
                        "key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("entity_id", models.IntegerField()),
                ("key", models.BigIntegerField(help_text="The tweet's `copy_key`.")),
                (
                    "stamp",
                    models.BigIntegerField(
                        help_text="A digest of the encoder and the entity's names."
                    ),
                ),
                ("vector", models.BinaryField()),
            ],
        ),
    ]
