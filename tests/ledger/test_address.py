import pytest

from decision_guards.ledger import Ledger, LedgerError


@pytest.mark.parametrize(
    "text",
    [
        "",
        ":memory:",
        "sqlite://",
        "postgress://u:hunter2@127.0.0.1/db",
        "postgresql:/u:hunter2@127.0.0.1/db",
        "postgresql//u:hunter2@127.0.0.1/db",
        "postgresql://u:hunter2@127.0.0.1:port/db",
        "postgresql://u:a@hunter2@127.0.0.1/db",
        "mysql://u:hunter2@127.0.0.1/db",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_mistyped_address_is_an_error_at_once(text):
    with pytest.raises(ValueError, match="ledger") as caught:
        Ledger(text)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg", "postgresql+asyncpg"])
def test_each_spelling_of_postgresql_is_read_and_shown_without_its_password(scheme):
    pytest.importorskip("psycopg")
    ledger = Ledger(f"{scheme}://u:hunter2@127.0.0.1:1/db?password=hunter2")
    assert repr(ledger) == "Ledger('postgresql://u@127.0.0.1:1/db')"


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setattr("decision_guards.ledger.address.find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"decision-guards\[postgres\]"):
        Ledger("postgresql://127.0.0.1/db")


@pytest.mark.parametrize("name", ["a b.db", "new/folder/x.db", "50% #1?.db", "postgres.db", "sqlite:///x.db"])
def test_a_path_is_fixed_when_the_ledger_is_opened(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ledger = Ledger(name)
    monkeypatch.chdir(tmp_path.parent)
    ledger.counts()
    assert (tmp_path / name.removeprefix("sqlite:///")).is_file()


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        Ledger(tmp_path)
    with pytest.raises(LedgerError, match="no ledger at"):
        Ledger(tmp_path / "x.db", create=False)
