"""The wording that users rely on."""

import pytest

from tests.support import FIXTURES, Fixture, check


@pytest.mark.parametrize(
    ("name", "wording"),
    [
        ("master-in-elastic-job/bad", "4 pods compete for 3 rendezvous seats, so one never trains"),
        ("unknown-field/bad", "`ttlSecondsAfterFinished` belongs under `runPolicy`"),
        ("unknown-field/bad-misspelt", "`replica`: did you mean `replicas`?"),
        ("unknown-field/bad-level", "belongs under `template.spec`"),
        ("unknown-field/bad-release", "`hostUsers` exists only from training-operator 1.6 | remove"),
        ("unknown-field/bad-overrides", "only in trainer 2.1 (assuming trainer 2.3; see --target) | use `runtimeP"),
        ("wrong-type/bad", '`no` is a boolean here, but `value` must be a string | quote it: "no"'),
        ("idle-gpus/bad-mpi", "2 pods × 2 GPUs, but slotsPerWorker 1 uses only 2 of 4"),
        ("mpi-slots-exceeded/bad", "asks for 4 processes, but 2 workers × 1 slot make 2"),
        ("invalid-yaml/bad-tab", "a tab indents this line"),
        ("task-cycle/bad", "clean -> split -> clean"),
        ("dropped-task-option/bad", "`set_retry`"),
        ("dropped-task-option/bad-compiled-caching", "`set_caching_options(False)`"),
    ],
)
def test_message(name, wording):
    fixture = Fixture(FIXTURES / f"{name}.yaml")
    last = check(fixture.text, **fixture.options).findings[-1]
    assert wording in f"{last.message} | {last.help}"
