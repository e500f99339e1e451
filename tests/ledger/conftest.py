import os
import uuid

import pytest
from sqlalchemy import make_url

from decision_guards.ledger import Ledger
from tests.support import need


@pytest.fixture
def postgres():
    """The URL of an empty schema of its own."""
    url = os.environ.get("DECISION_GUARDS_TEST_POSTGRES")
    need(url, "Set DECISION_GUARDS_TEST_POSTGRES to a postgresql:// URL.")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {name}")
        own = make_url(url).update_query_dict({"options": f"-csearch_path={name}", "application_name": name})
        yield own.render_as_string(hide_password=False)
        admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s", [name])
        admin.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, tmp_path):
    return str(tmp_path / "ledger.db") if request.param == "sqlite" else request.getfixturevalue("postgres")


@pytest.fixture
def ledger(where):
    ledger = Ledger(where)
    yield ledger
    ledger.flush()
