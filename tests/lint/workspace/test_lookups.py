"""Questions about other objects."""

import pytest

from jobs_lint import lint_paths
from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets
from jobs_lint.views.base import GroupKind
from jobs_lint.views.lookups import Answer, Scope
from jobs_lint.workspace.headers import plain_header
from jobs_lint.workspace.index import header_of
from jobs_lint.workspace.workspace import Workspace
from tests.support import RULE_FIXTURES, job, service

CLAIM = GroupKind("", "PersistentVolumeClaim")
HPA = """\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec:
  maxReplicas: 1
  scaleTargetRef: {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: %s}
"""


def claim(name="data", metadata=""):
    return f"apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: {name}\n  {metadata}\nspec: {{}}\n"


def objects_in(extent):
    return Workspace(["."], built_in_kinds(), lambda path: Targets()).load(extent).resources


def neighbours(more=""):
    """As a job in team/job.yaml sees them."""
    return objects_in(next(split(Source("team/job.yaml", f"{job()}---\n{more}"))))[0].neighbours


def place(lookup):
    return lookup.found.node.source.path


@pytest.mark.parametrize(
    "text",
    [
        claim(),
        claim("'data'  # scratch").replace("\n", "\r\n"),
        claim().encode("utf-16"),
        '{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}}',
        "apiVersion: v1\nkind: List\nmetadata:\n  name: all\nitems:\n- " + claim().replace("\n", "\n  "),
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: all\ndata:\n  a: |\n    "
        + claim().replace("\n", "\n    "),
        claim(metadata="labels: {{ toYaml .Values.labels }}"),
        claim().replace("  name: data", "  <<: {name: data}"),
        claim().replace("kind: ", "kind: &kind "),
        claim().replace("kind: ", "kind:  # of storage\n  "),
        f"broken: [\n---\n{claim()}",
    ],
)
def test_object_is_found_however_it_is_written(text, git, write):
    write("storage/claims.yaml", text)
    assert place(neighbours().named(CLAIM, "data")) == "storage/claims.yaml"


@pytest.mark.parametrize(
    "text",
    [
        claim("data-2", "labels: {name: data}"),
        claim().replace("v1", "example.com/v1"),
        claim().replace("PersistentVolumeClaim", "Secret"),
        claim().replace("spec: {}", "spec: {"),
        claim("$NAME"),
    ],
)
def test_only_group_kind_and_name_count(text, git, write):
    write("claims.yaml", text)
    assert neighbours().named(CLAIM, "data").answer is Answer.NOT_SEEN
    assert neighbours().named(CLAIM, "").answer is Answer.NOT_SEEN


def test_nearest_scope_wins_and_a_tie_there_is_ambiguous(git, write):
    write("a/claim.yaml", claim())
    assert not neighbours().named(CLAIM, "data").within(Scope.FOLDER).may_exist
    write("b/claim.yaml", claim())
    tie = neighbours().named(CLAIM, "data")
    assert (tie.answer, tie.found, tie.may_exist) == (Answer.AMBIGUOUS, None, True)
    write("team/claim.yaml", claim())
    assert place(neighbours().named(CLAIM, "data")) == "team/claim.yaml"
    assert place(neighbours(claim()).named(CLAIM, "data")) == "team/job.yaml"


def test_text_being_checked_stands_for_its_file_on_disk(git, write):
    write("team/job.yaml", claim())
    assert not neighbours().named(CLAIM, "data").may_exist


def test_namespace_narrows_and_an_object_with_none_is_in_any(git, write):
    write("a.yaml", claim(metadata="namespace: a"))
    write("b.yaml", claim(metadata="namespace: b"))
    assert place(neighbours().named(CLAIM, "data", "b")) == "b.yaml"
    assert neighbours().named(CLAIM, "data").answer is Answer.AMBIGUOUS
    assert neighbours().named(CLAIM, "data", "c").answer is Answer.NOT_SEEN
    write("any.yaml", claim())
    assert place(neighbours().named(CLAIM, "data", "c")) == "any.yaml"


def test_name_that_an_overlay_changes_is_unknown(git, write):
    write("team/other.yaml", job(name="bert"))
    write("team/kustomization.yaml", "resources: [other.yaml]\nnamePrefix: prod-")
    assert not neighbours().named(TrainingJob, "bert").may_exist


@pytest.mark.parametrize(("count", "answer"), [(50, Answer.NOT_SEEN), (51, Answer.AMBIGUOUS)])
def test_search_that_is_cut_short_is_never_taken_for_absence(count, answer):
    lookup = neighbours("---\n".join([claim()] * count)).named(CLAIM, "data")
    assert lookup.where(lambda found: found.namespace).answer is answer


def test_job_is_found_among_many_that_mention_it(write):
    for number in range(120):
        write(f"a{number}.yaml", job("args: [--resume, vit]", name=f"vit{number}", spec="elasticPolicy: {}"))
    write("z.yaml", job(name="vit", spec="elasticPolicy: {}"))
    assert lint_paths(write("hpa.yaml", HPA % "vit")).findings == []


def test_by_labels(git, write):
    labelled = job(name="bert").replace(
        "        spec:\n", "        metadata: {labels: {app: nlp, tier: gold}}\n        spec:\n"
    )
    write("bert.yaml", labelled)
    write("claim.yaml", claim(metadata="labels: {app: nlp}"))
    assert place(neighbours().labelled(TrainingJob, {"app": "nlp"})) == "bert.yaml"
    assert place(neighbours().labelled(KubernetesObject, {"app": "nlp", "tier": None})) == "bert.yaml"
    assert neighbours().labelled(KubernetesObject, {"app": None}).answer is Answer.AMBIGUOUS
    for kind, labels in [(BatchJob, {"app": "nlp"}), (TrainingJob, {"app": "nlp", "tier": "iron"}), (TrainingJob, {})]:
        assert not neighbours().labelled(kind, labels).may_exist


def test_by_what_is_selected_or_scaled(git, write):
    write("service.yaml", service(app="nlp", tier="$TIER"))
    write("hpa.yaml", HPA % "bert")
    asked = [("app", "nlp"), ("app", None), ("tier", "gold"), ("app", "vision"), ("team", None)]
    assert [neighbours().selecting(*pair).may_exist for pair in asked] == [True, True, True, False, False]
    asked = [("PyTorchJob", "bert"), ("PyTorchJob", None), ("PyTorchJob", "vit"), ("TFJob", "bert")]
    assert [neighbours().scaling(*pair).may_exist for pair in asked] == [True, True, False, False]


def test_cheap_header_agrees_with_the_parser():
    texts = [fixture.text for fixture in RULE_FIXTURES if fixture.rule not in ("invalid-yaml", "wrong-type")]
    texts += [
        claim(metadata="name: again"),
        claim(metadata='"name": quoted'),
        claim(metadata="namespace: $TEAM"),
        claim(metadata="annotations:\n    name: inner\n    namespace: inner"),
        claim(metadata="ownerReferences:\n  - name: owner"),
        claim() + "kind: Secret\n",
        claim().replace("metadata:", "metadata: &shared"),
    ]
    compared = 0
    for extent in (extent for text in texts for extent in split(Source("a.yaml", text))):
        if (header := plain_header(extent.text)) and header.identity.kind != "List":
            assert header == header_of(objects_in(extent)[0]), extent.text
            compared += 1
    assert compared > 100


def test_answers_hold_once_a_run_has_asked_for_many_names():
    names = [f"shard-{number}" for number in range(100)]
    around = neighbours("---\n".join(map(claim, names)))
    assert [around.named(CLAIM, name).found.name.text for name in names] == names
    assert [around.names_near(CLAIM, name.replace("ar", "ra")) for name in names] == [{name} for name in names]


def test_names_to_choose_from():
    claims = [
        claim("own", "namespace: a"),
        claim("any"),
        claim("other", "namespace: b"),
        claim("${NAME}"),
        claim("any"),
    ]
    around = neighbours("---\n".join(claims))
    assert list(around.names_in(CLAIM, "a")) == ["own", "any"]
    assert sorted(around.names_in(CLAIM)) == ["any", "other", "own"]
