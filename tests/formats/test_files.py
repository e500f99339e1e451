import os

import pytest

from decision_guards.errors import check_version
from decision_guards.formats.files import MIB, read_text, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a").write_bytes("Grüße\r\n".encode(encoding))
    assert read_text(tmp_path / "a", MIB) == "Grüße\r\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x" * (MIB + 1), r"is over the limit of 1 MiB\. Split it\."),
        ("Grüße".encode("cp1252"), "is not UTF-8 text"),
        (b"SQLite format 3\0", "is not UTF-8 text"),
        (b"PK\x03\x04", "is a workbook or is compressed"),
    ],
    ids=["large", "code page", "binary", "archive"],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, content, message):
    (tmp_path / "calls.csv").write_bytes(content)
    with pytest.raises(ValueError, match=rf"calls\.csv {message}"):
        read_text(tmp_path / "calls.csv", MIB, cure="Split it.")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(path := tmp_path / "kept.json", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*kept\.json"):
        write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_only_a_later_format_is_refused():
    check_version("The file", 1, 2)
    check_version("The file", 2, 2)
    with pytest.raises(ValueError, match=r"The file has format 3.*Upgrade decision-guards"):
        check_version("The file", 3, 2)
