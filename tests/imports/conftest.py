import pytest


@pytest.fixture
def handed_on(db, monkeypatch):
    """Stands in for classification, and lists the chunks of mentions that it was given."""
    chunks = []
    monkeypatch.setattr(
        "repweb.imports.importing.classify_later", lambda job, ids: chunks.append(list(ids))
    )
    return chunks
