import pytest

from jobs_lint.slips import SlipIndex, halves, is_slip, meant_by


@pytest.mark.parametrize("word", ["dataset", "datasetss", "datsets", "dataestS", "Datasets", "datazets", "data-sets"])
def test_slip(word):
    assert is_slip(word, "datasets")
    assert is_slip("datasets", word)
    assert SlipIndex(["datasets", "models"]).near(word) == {"datasets"}
    assert SlipIndex([word]).near("datasets") == {word}


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("data-pv", "data-pvc"),
        ("data-pcv", "data-pvc"),
        ("team_a", "team-a"),
        ("raining", "training"),
        ("lama3", "llama3"),
        ("lamma3-7b", "lama3-7b"),
        ("gpu-1a00", "gpu-1A00"),
    ],
)
def test_slip_in_a_word_of_a_name(word, name):
    assert SlipIndex([name]).near(word) == {name}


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


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("team-a", "team-b"),
        ("teama", "teamb"),
        ("gpu-queue", "cpu-queue"),
        ("data-ro", "data-rw"),
        ("pool-a100", "pool-h100"),
        ("pool-l40", "pool-l40s"),
        ("pool-p4d", "pool-p4de"),
        ("lora-runs", "qlora-runs"),
        ("torch-large", "torch-xlarge"),
    ],
)
def test_chosen_names_that_are_siblings(word, name):
    assert SlipIndex([name]).near(word) == SlipIndex([word]).near(name) == set()


@pytest.mark.parametrize("at", range(7))
def test_one_half_survives_any_slip(at):
    name = "datasets"
    start, letter, following, end = name[:at], name[at], name[at + 1], name[at + 2 :]
    for middle in (following, following + letter, f"X{following}", f"x{letter}{following}"):
        assert any(half in name for half in halves(start + middle + end))


def test_slip_for_several_names_means_none():
    assert meant_by("cache", ["caches", "other"]) == "caches"
    assert meant_by("cache", ["caches", "cached"]) is None


def test_index_holds_no_siblings_and_no_overlong_name():
    index = SlipIndex([*(f"data-{number}" for number in range(2000)), "a" * 300])
    assert index.near("dta-1234") == {"data-1234"}
    assert index.near("data-2000") == index.near("a" * 301) == set()
