from tests.rules.cases import alarms, report
from tests.rules.manifests import (
    MORE,
    UNKNOWN,
    batch_job,
    experiment,
    jobset,
    patched,
    pytorch,
    replica,
    step,
    train_job,
    worker,
)


def test_container_mismatch(pin):
    def primary(trial, name="main"):
        return experiment(trial, primaryContainerName=name)

    rule = "katib-container-mismatch"
    pin("katib/container", report(rule, another_name=primary(worker()), misspelt=primary(batch_job(), "mian")))
    assert not alarms(
        rule,
        found=primary(batch_job()),
        found_in_one_role=primary(pytorch(Master=1, Worker=replica(name="main"))),
        unknown_name=primary(worker(), UNKNOWN),
        unknown_container=primary(pytorch(Master=1, Worker=replica(name=UNKNOWN))),
        hidden_roles=primary(pytorch(Worker=1, roles=MORE)),
        no_containers=primary(pytorch()),
        runtime_has_the_containers=primary(patched(containers=[{"name": "node"}])),
    )


def test_condition_mismatch(pin):
    def waiting(trial, condition, field="successCondition"):
        return experiment(trial, **{field: f'status.conditions.#(type=="{condition}")#|#(status=="True")#'})

    rule = "katib-condition-mismatch"
    cases = report(
        rule,
        training_job=waiting(worker(), "Complete"),
        batch_job=waiting(batch_job(), "Succeeded"),
        train_job=waiting(train_job(), "Succeeded"),
        failure=waiting(worker(), "Error", "failureCondition"),
    )
    pin("katib/condition", cases)
    conditions = ("Created", "Running", "Restarting", "Suspended", "Succeeded", "Failed")
    assert not alarms(
        rule,
        **{condition: waiting(worker(), condition) for condition in conditions},
        batch_job=waiting(batch_job(), "Complete"),
        jobset=waiting(jobset(step()), "Succeeded"),
        another_path=experiment(worker(), successCondition="status.completionTime"),
    )
