import pytest

from jobs_lint.slips import is_slip, meant_by


@pytest.mark.parametrize("word", ["dataset", "datasetss", "datsets", "dataestS", "Datasets", "datazets", "data-sets"])
def test_slip(word):
    assert is_slip(word, "datasets")
    assert is_slip("datasets", word)


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("datasets", "datasets"),
        ("datase", "datasets"),
        ("dotasats", "datasets"),
        ("dasatets", "datasets"),
        ("gpu-a100", "gpu-a10"),
        ("gpu-12", "gpu-21"),
        ("data2", "data"),
        ("gpu", "cpu"),
    ],
)
def test_no_slip(word, name):
    assert not is_slip(word, name)


def test_slip_for_several_names_means_none():
    assert meant_by("cache", ["caches", "other"]) == "caches"
    assert meant_by("cache", ["caches", "cached"]) is None
