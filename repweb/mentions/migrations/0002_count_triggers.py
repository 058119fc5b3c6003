"""Makes every change to a mention append its effect to the daily counts."""

from django.db import migrations

COLUMNS = (
    "entity_id, day, batch_id, language, is_retweet, is_own, muted, relevance, dimension, polarity"
)
ADDED = f"SELECT {COLUMNS}, 1 AS posts FROM new_rows"
REMOVED = f"SELECT {COLUMNS}, -1 AS posts FROM old_rows"
EVENTS = {
    "insert": ("NEW TABLE AS new_rows", ADDED),
    "delete": ("OLD TABLE AS old_rows", REMOVED),
    "update": ("OLD TABLE AS old_rows NEW TABLE AS new_rows", f"{ADDED} UNION ALL {REMOVED}"),
}


class Migration(migrations.Migration):
    dependencies = [("mentions", "0001_initial")]
    operations = [
        migrations.RunSQL(
            f"""CREATE FUNCTION count_mention_{event}() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                    INSERT INTO mentions_dailycount ({COLUMNS}, posts)
                    SELECT {COLUMNS}, sum(posts) FROM ({changes}) AS changes
                    GROUP BY {COLUMNS} HAVING sum(posts) <> 0;
                    RETURN NULL;
                END $$;
                CREATE TRIGGER count_{event} AFTER {event} ON mentions_mention
                REFERENCING {tables} FOR EACH STATEMENT EXECUTE FUNCTION count_mention_{event}()""",
            f"DROP FUNCTION count_mention_{event} CASCADE",
        )
        for event, (tables, changes) in EVENTS.items()
    ]
