"""Finds a stored row for each kind of id that a route takes."""

# `%s` is an entity's id.
ID_QUERIES = {
    "entity_id": "SELECT %s",
    "mention_id": "SELECT min(id) FROM mentions_mention WHERE entity_id = %s",
    "story_id": "SELECT id FROM stories_story WHERE entity_id = %s ORDER BY posts DESC LIMIT 1",
    "alert_id": "SELECT min(id) FROM alerts_alert WHERE entity_id = %s",
    "report_id": "SELECT min(id) FROM reports_report WHERE entity_id = %s",
    "batch_id": "SELECT min(id) FROM mentions_batch",
    "upload_id": "SELECT max(id) FROM imports_upload",
    "job_id": "SELECT min(id) FROM jobs_job",
    "rule_id": "SELECT min(id) FROM labelling_rule",
    "version_id": "SELECT min(id) FROM training_modelversion",
    "user_id": "SELECT min(id) FROM accounts_user",
    "token_id": "SELECT min(id) FROM accounts_apitoken",
}
ENTITY_IDS = {name for name, query in ID_QUERIES.items() if "%s" in query}


def find_ids(query, entity_id):
    return {
        name: query(statement.replace("%s", str(entity_id)))[0][0] or 0
        for name, statement in ID_QUERIES.items()
    }
