import pytest

from decision_guards.evidence.schemas.names import meant, opposed


@pytest.mark.parametrize(
    ("given", "real"),
    [
        ("getWeather", "get_weather"),
        ("GET-WEATHER", "get_weather"),
        ("functions.get_weather:0", "get_weather"),
        ("get_weather<|channel|>commentary", "get_weather"),
        ("mcp__sky__get_weather", "get_weather"),
        ("get_weather", "mcp__sky__get_weather"),
        ("get_weather_tool", "get_weather"),
        ("get_wether", "get_weather"),
        ("gte_weather", "get_weather"),
        ("getwether", "get_weather"),
        ("list_file", "list_files"),
        ("--dry-run", "dry_run"),
    ],
)
def test_a_slip_finds_the_name(given, real):
    assert meant(given, [real, "send_mail"]) == real


@pytest.mark.parametrize(
    ("given", "real"),
    [
        ("undelete_file", "delete_file"),
        ("set_user", "get_user"),
        ("setuser", "get_user"),
        ("star_job", "start_job"),
        ("get_cart", "get_card"),
        ("import_data", "export_data"),
        ("decrypt", "encrypt"),
        ("search_v1", "search_v2"),
        ("gitlab.merge", "github.merge"),
        ("delete", "delete_all"),
        ("file", "delete_file"),
        ("", "ls"),
    ],
)
def test_another_meaning_is_not_a_slip(given, real):
    assert meant(given, [real]) is None


def test_a_name_near_two_choices_is_neither():
    assert meant("search", ["web.search", "docs.search"]) is None


def test_opposites():
    assert opposed("unlock_door", "lockDoor")
    assert opposed("start_vm", "stop_vm")
    assert not opposed("remove_user", "delete_user")
