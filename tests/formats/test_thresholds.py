import pytest

from decision_guards.formats.thresholds import Calibration

FILE = '{"format": 1, "model": "m", "question_version": "v", "thresholds": {%s}}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (path := tmp_path / "thresholds.json").write_text(FILE % '"gate.destructive": 0.4', encoding=encoding)
    assert Calibration.load(path).thresholds == {"gate.destructive": 0.4}


def test_a_threshold_given_twice_is_refused(tmp_path):
    (path := tmp_path / "thresholds.json").write_text(FILE % '"gate.destructive": 0.4, "gate.destructive": 0.9')
    with pytest.raises(ValueError, match=r"thresholds\.json.*'gate\.destructive' appears twice"):
        Calibration.load(path)
