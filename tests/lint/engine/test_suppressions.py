import pytest

from tests.support import BAD_JOB, check, found, job

COMMENT = "# jobs-lint: ignore[invalid-pod-value] the registry wants it"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("always", f"always  {COMMENT}"),
        ("imagePullPolicy", f"{COMMENT}\n\n              # more\n              imagePullPolicy"),
        ("- name: pytorch", f"- name: pytorch {COMMENT}"),
        ("Worker:", "Worker: # jobs-lint: ignore[pod]"),
        ("containers:", f"containers: {COMMENT}"),
        ("always\n", "always\n# jobs-lint: ignore-file[invalid-pod-value]\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_covers(old, new, newline):
    assert found(BAD_JOB.replace(old, new).replace("\n", newline)) == []


def test_key_covers_a_list_at_its_own_column():
    assert found(job("args:  # jobs-lint: ignore[wrong-type]\n- 1\n- 2\ntty: 3")) == [(17, "wrong-type")]


def test_does_not_cover_the_next_line_or_item():
    text = job(f"tty: true {COMMENT}\nimagePullPolicy: always")
    assert found(text) == [(14, "unused-suppression"), (15, "invalid-pod-value")]
    assert found(job("args:\n- 1 # jobs-lint: ignore[wrong-type]\n- 2")) == [(16, "wrong-type")]


@pytest.mark.parametrize("value", ['"a {}"', "|\n  a {}"])
def test_text_in_a_string_is_no_comment(value):
    string = value.format("# jobs-lint: ignore-file[all]")
    assert found(job(f"imagePullPolicy: always\nworkingDir: {string}")) == [(14, "invalid-pod-value")]


def test_rule_that_did_not_run_is_not_unused():
    assert found(job(f"tty: true {COMMENT}"), ignore=["pod"]) == []


def test_comment_with_no_rule_is_reported():
    assert found(job("tty: 1 # jobs-lint: ignore")) == [(14, "wrong-type"), (14, "unused-suppression")]


def test_broken_file_is_listed_even_when_its_finding_is_off():
    assert check(job("tty: true: false"), ignore=["yaml"]).skipped[0].reason == "invalid YAML on line 14"
