"""Small, clean Ray objects to build cases from. A field that is None is left out."""

from tests.rules.manifests import resource, template

RAY_IMAGE = "rayproject/ray:2.52.0"
SELECTOR = {"ray.io/cluster": "shared"}
AUTOSCALING = {"enableInTreeAutoscaling": True}
V2 = {**AUTOSCALING, "autoscalerOptions": {"version": "v2"}}
OVERWRITE = {"ray.io/overwrite-container-cmd": "true"}


def head(parameters=None, group=None, **fields):
    """`group` goes in the group's spec, `pod` in its pod's, and other fields in Ray's container."""
    pod = template(**{"name": "ray", "image": RAY_IMAGE, **fields})
    return {"rayStartParams": parameters, "template": pod, **(group or {})}


def workers(parameters=None, group=None, **fields):
    return {"groupName": "gpu", "replicas": 2, **head(parameters, group, **fields)}


def sized(**group):
    """Workers with other fields in their group's spec."""
    return workers(group=group)


def cluster_spec(*groups, head_group=None, **spec):
    return {"headGroupSpec": head_group or head(), "workerGroupSpecs": list(groups) or None, **spec}


def cluster(*groups, annotations=None, **spec):
    return resource("ray.io/v1", "RayCluster", cluster_spec(*groups, **spec), annotations=annotations)


def with_head(parameters=None, group=None, spec=None, **fields):
    return cluster(head_group=head(parameters, group, **fields), **(spec or {}))


def job(on=None, **spec):
    usual = {"entrypoint": "python tune.py", "shutdownAfterJobFinishes": True, "rayClusterSpec": on or cluster_spec()}
    return resource("ray.io/v1", "RayJob", usual | spec)


def selecting(**spec):
    return job(**{"rayClusterSpec": None, "shutdownAfterJobFinishes": None, "clusterSelector": SELECTOR, **spec})


def cron_job(schedule="0 3 * * *", of=None, **spec):
    return resource("ray.io/v1", "RayCronJob", {"schedule": schedule, "jobTemplate": (of or job())["spec"], **spec})


def service(on=None, annotations=None, **spec):
    return resource(
        "ray.io/v1", "RayService", {"rayClusterConfig": on or cluster_spec(), **spec}, annotations=annotations
    )


def submitter(restart="Never", **fields):
    return template(name="submit", pod={"restartPolicy": restart}, **fields)


def limits(**amounts):
    return {"limits": {name.replace("gpu", "nvidia.com/gpu"): amount for name, amount in amounts.items()}}


def ports(**numbers):
    return [{"name": name.replace("_", "-"), "containerPort": number} for name, number in numbers.items()]


def mount(name, path="/mnt"):
    return [{"name": name, "mountPath": path}]


def with_containers(*containers, **pod):
    """A head whose pod has exactly these."""
    return {"template": {"spec": {"containers": list(containers), **pod}}}
