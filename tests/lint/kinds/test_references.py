"""What an object says that it refers to."""

from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets
from jobs_lint.workspace.workspace import Workspace
from tests.rules.cases import as_yaml
from tests.rules.manifests import UNKNOWN, batch_job, named, patched, resource, runtime, step, train_job
from tests.rules.referring import claim, claiming, constant, mounting, platform_spec, reading, team_job


def references_of(*objects):
    """Those of the first."""
    extent = next(split(Source("job.yaml", as_yaml(list(objects)))))
    return Workspace(["."], built_in_kinds(), lambda path: Targets()).load(extent).resources[0].references


def listed(*objects):
    return [
        f"{one.kind.kind} {one.name.text}{f'/{one.key_name}' if one.key else ''}{'?' if one.is_optional else ''}"
        for one in references_of(*objects)
    ]


def test_pod():
    fields = mounting({"projected": {"sources": [{"secret": {"name": "keys"}}, {"downwardAPI": {"items": []}}]}})
    fields["pod"] |= {"priorityClassName": "low", "runtimeClassName": "runc", "imagePullSecrets": [{"name": "pull"}]}
    sources = [{"configMapRef": {"name": "common"}, "prefix": "A_"}, {"secretRef": {"name": "own", "optional": True}}]
    job = named(batch_job(envFrom=sources, **fields, **reading("token")), labels={"kueue.x-k8s.io/queue-name": "day"})
    assert listed(job) == [
        "LocalQueue day",
        "PriorityClass low",
        "RuntimeClass runc",
        "Secret pull?",
        "Secret tracker/token",
        "ConfigMap common",
        "Secret own?",
        "Secret keys",
    ]


def test_train_job_has_its_runtimes_but_for_what_it_replaces():
    base = runtime(step(**claiming("old"), **reading("token")))
    job = patched(**claiming("new")["pod"])
    assert listed(job, base) == ["ClusterTrainingRuntime base", "Secret tracker/token", "PersistentVolumeClaim new"]
    assert [bool(one.template) for one in references_of(job, base)] == [False, True, False]
    assert listed(train_job({"initializer": {"model": {"secretRef": {"name": "hub"}}}}))[1:] == ["Secret hub"]


def test_volcano_job():
    task = {"replicas": 1, "template": batch_job()["spec"]["template"]}
    volumes = [{"mountPath": "/a", "volumeClaimName": "corpus"}]
    spec = {"queue": "day", "priorityClassName": "low", "volumes": volumes, "tasks": [task, task]}
    job = resource("batch.volcano.sh/v1alpha1", "Job", spec)
    assert listed(job) == ["Queue day", "PriorityClass low", "PersistentVolumeClaim corpus"]


def test_ray_cluster():
    head = {"template": batch_job(**claiming())["spec"]["template"]}
    cluster = resource("ray.io/v1", "RayCluster", {"headGroupSpec": head}, labels={"volcano.sh/queue-name": "day"})
    assert listed(cluster) == ["Queue day", "PersistentVolumeClaim corpus"]


def test_pipeline():
    spec = platform_spec(
        configMapAsVolume=[{"configMapNameParameter": constant("common"), "optional": True}],
        configMapAsEnv=[{"configMapName": "rates", "keyToEnv": [{"configMapKey": "a"}, {"configMapKey": "b"}]}],
        secretAsVolume=[{"secretName": "keys"}, {"secretName": "{{$.inputs.parameters['name']}}"}],
    )
    assert listed(spec) == ["Secret keys", "ConfigMap rates/a", "ConfigMap rates/b", "ConfigMap common?"]


def test_reference_leads_to_its_definition_and_its_choices():
    claims = [claim(), claim("models"), claim("images", "vision")]
    (known,) = references_of(team_job(claiming()), *claims)
    assert known.lookup.found.name.text == "corpus"
    (unknown,) = references_of(team_job(claiming(UNKNOWN)), *claims)
    assert not unknown.lookup.may_exist
    assert list(unknown.choices()) == ["corpus", "models"]
