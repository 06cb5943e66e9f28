"""A pod's effective requests and limits."""

import pytest

from jobs_lint.scheduling.amounts import described
from jobs_lint.scheduling.defaults import NO_DEFAULTS, UNKNOWN_DEFAULTS, defaults_of
from jobs_lint.scheduling.demands import Order, demand_of
from tests.lint.kinds.support import view
from tests.rules.cases import as_yaml
from tests.rules.manifests import MORE, UNKNOWN, batch_job, container, resource


def cpu(request=None, limit=None):
    return {"requests": request and {"cpu": request}, "limits": limit and {"cpu": limit}}


def init(request, restart=None):
    return container(f"init-{request}", resources=cpu(request), restartPolicy=restart)


def limit_range(**fields):
    item = {"type": "Container", **{name: {"cpu": value} for name, value in fields.items()}}
    return view(as_yaml(resource("v1", "LimitRange", {"limits": [item]})))


def cpus(resources=None, defaults=NO_DEFAULTS, order=Order.KUBERNETES, release="1.34", **pod):
    """The request, with a plus if it may be more."""
    job = view(as_yaml(batch_job(resources=resources, pod=pod)), kubernetes=release)
    amount = demand_of(job.pods[0], defaults, order).requests.get("cpu")
    return amount and f"{amount.value / 1000:g}{'' if amount.is_exact else '+'}"


def test_containers_add_up_and_init_containers_take_turns():
    assert cpus() is None
    assert (cpus(cpu(1, 4)), cpus(cpu(limit=4))) == ("1", "4")
    assert cpus(containers=[container(name, resources=cpu("100m")) for name in "abc"]) == "0.3"
    assert cpus(cpu(2), initContainers=[init(3), init(5)]) == "5"
    assert cpus(cpu(2), initContainers=[init(5), init(1, "Always")]) == "5"
    assert cpus(cpu(2), initContainers=[init(1, "Always"), init(5)]) == "6"
    assert cpus(cpu(5), initContainers=[init(1, "Always"), init(2)]) == "6"


def test_unknown_amount_leaves_a_lower_bound():
    assert cpus(cpu(UNKNOWN, 4)) == "0+"
    assert cpus({"requests": MORE, "limits": {"cpu": 4}}) == "0+"
    assert cpus(cpu(2), initContainers=[init(3, UNKNOWN)]) == "3+"
    assert cpus(containers=[container("a", resources=cpu(2)), container("b", resources=cpu(UNKNOWN))]) == "2+"
    assert cpus(cpu(2), runtimeClassName="unseen") == "2+"


def test_pod_level_request_replaces_the_sum_where_the_release_has_it():
    def pod_level(own, resources, release="1.34"):
        job = view(as_yaml(batch_job(resources=own, pod={"resources": resources})), kubernetes=release)
        return demand_of(job.pods[0]).requests["cpu"].value

    assert (pod_level(cpu(1), cpu(8)), pod_level(cpu(1), cpu(8), "1.33")) == (8000, 1000)
    assert (pod_level(None, cpu(limit=8)), pod_level(cpu(1), cpu(limit=8))) == (8000, 1000)


def test_limit_range_fills_what_is_missing():
    defaults = defaults_of([limit_range(defaultRequest=1, default=2)])
    assert (cpus(None, defaults), cpus(cpu(limit=4), defaults)) == ("1", "4")
    assert cpus(cpu(limit=4), defaults, Order.KUEUE) == "1"
    assert cpus(cpu(limit=4), UNKNOWN_DEFAULTS, Order.KUEUE) == "0+"
    assert cpus(None, defaults_of([limit_range(max=6, min=1)])) == "6"
    assert cpus(None, defaults_of([limit_range(default=6), limit_range(default=2)])) == "2+"


@pytest.mark.parametrize(
    ("resource_name", "value", "unlike", "text"),
    [
        ("cpu", 95690, 96000, "95.69 CPUs"),
        ("cpu", 1000, None, "1 CPU"),
        ("memory", 2**41 * 1000, None, "2Ti of memory"),
        ("memory", (2**30 + 2**21) * 1000, 2**30 * 1000, "1.001Gi of memory"),
        ("memory", (2**30 + 1) * 1000, 2**30 * 1000, "1073741825 of memory"),
        ("nvidia.com/gpu", 8000, None, "8 `nvidia.com/gpu`"),
    ],
)
def test_amount_has_the_digits_that_tell_it_from_another(resource_name, value, unlike, text):
    assert described(resource_name, value, unlike) == text
