"""No rule crashes, whatever is done to a manifest."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from jobs_lint.targets import RUNTIMES
from tests.mutation import PLAIN_FIXTURES, mutate
from tests.support import check


@settings(max_examples=600)
@given(st.sampled_from(PLAIN_FIXTURES), st.randoms(use_true_random=True), st.integers(3, 9), st.sampled_from(RUNTIMES))
def test_mutated_fixture_is_checked_without_a_crash(documents, random, minor, runtime):
    text = "\n---\n".join(json.dumps(mutate(document, random), indent=1) for document in documents)
    targets = {"training-operator": f"1.{minor}", "trainer": f"2.{minor % 4}", "components": runtime}
    lines = text.split("\n")
    for finding in check(text, select=["all"], targets=targets).findings:
        assert finding.column <= len(lines[finding.line - 1]) + 1
