import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("entities", "0001_initial"),
        ("mentions", "0002_count_triggers"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RememberedChoice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("header_digest", models.TextField(unique=True)),
                ("columns", models.JSONField()),
                (
                    "date_answers",
                    models.JSONField(help_text="Offered again, but never applied unasked."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Holding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "mention",
                        "batch",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holdings",
                        to="mentions.batch",
                    ),
                ),
                (
                    "mention",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holdings",
                        to="mentions.mention",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("size", models.BigIntegerField()),
                ("fingerprint", models.TextField(help_text="Equal for two uploads of one file.")),
                (
                    "group",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Shared by files uploaded together."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "entity_name",
                    models.TextField(
                        blank=True, help_text="The entity of every row, if one is set."
                    ),
                ),
                ("choices", models.JSONField(default=dict)),
                (
                    "is_sample",
                    models.BooleanField(default=False, help_text="The built-in sample data."),
                ),
                ("layout", models.TextField(blank=True)),
                ("added", models.IntegerField(default=0)),
                ("present", models.IntegerField(default=0)),
                ("skipped", models.IntegerField(default=0)),
                ("rejected", models.IntegerField(default=0)),
                ("undated", models.IntegerField(default=0)),
                ("damaged_ids", models.IntegerField(default=0)),
                ("completed_texts", models.IntegerField(default=0)),
                ("labels_applied", models.IntegerField(default=0)),
                ("labels_outdated", models.IntegerField(default=0)),
                ("labels_unread", models.IntegerField(default=0)),
                ("to_classify", models.IntegerField(default=0)),
                ("new_entities", models.IntegerField(default=0)),
                (
                    "left_out",
                    models.JSONField(
                        default=dict, help_text="Members and sheets, with the reasons."
                    ),
                ),
                ("is_read", models.BooleanField(default=False)),
                (
                    "batch",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="upload",
                        to="mentions.batch",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Problem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("rejected", "Rejected"),
                            ("skipped", "Skipped"),
                            ("label", "Label"),
                        ]
                    ),
                ),
                ("table", models.TextField()),
                ("line", models.IntegerField()),
                ("reason", models.TextField()),
                ("content", models.TextField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="problems",
                        to="imports.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Coverage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_at", models.DateTimeField(null=True)),
                ("last_at", models.DateTimeField(null=True)),
                ("posts", models.IntegerField()),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="mentions.batch",
                    ),
                ),
                (
                    "entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="coverage",
                        to="entities.entity",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("batch", "entity"), name="coverage_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("data", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="imports.upload",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("upload", "number"), name="part_once")
                ],
            },
        ),
        # Parts live for seconds, and compressing them would take longer than reading them.
        migrations.RunSQL(
            "ALTER TABLE imports_uploadpart ALTER data SET STORAGE EXTERNAL", migrations.RunSQL.noop
        ),
    ]
