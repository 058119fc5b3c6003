from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("entities", "0001_initial"), ("imports", "0001_initial")]
    operations = [
        migrations.RemoveField("upload", "new_entities"),
        migrations.AddField(
            "upload", "new_entities", models.ManyToManyField(related_name="+", to="entities.entity")
        ),
    ]
