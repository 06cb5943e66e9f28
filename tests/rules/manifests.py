"""Small, clean objects to build cases from. A field that is None is left out."""

from copy import deepcopy

UNKNOWN = "${VALUE}"  # a value that a template fills in
MORE = {"${KEY}": "x"}  # in a mapping, keys that a template adds
IMAGE = "example.com/train:1.0"
JOB_NAME, JOB_ROLE = "training.kubeflow.org/job-name", "training.kubeflow.org/job-role"
REPLICA_TYPE, REPLICA_INDEX = "training.kubeflow.org/replica-type", "training.kubeflow.org/replica-index"
OPERATOR_NAME = "training.kubeflow.org/operator-name"
ANCESTOR = "trainer.kubeflow.org/trainjob-ancestor-step"
CPU_METRIC = {
    "type": "Resource",
    "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}},
}


def resource(api_version, kind, spec=None, name="resnet", **metadata):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def named(item, name="resnet", **metadata):
    """The same object with other metadata."""
    return {**item, "metadata": {"name": name, **metadata}}


def container(name, **fields):
    return {"name": name, "image": IMAGE, **fields}


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def gpus(count):
    return {"limits": {"nvidia.com/gpu": count}}


def shell(script):
    return ["sh", "-c", script]


def template(*, labels=None, annotations=None, pod=None, **fields):
    """A pod template. `pod` goes in its spec, and other fields in its one container."""
    metadata = {"labels": labels, "annotations": annotations} if labels or annotations else None
    return {"metadata": metadata, "spec": {"containers": [{"image": IMAGE, **fields}], **(pod or {})}}


def replica(count=1, *, restart=None, **fields):
    return {"replicas": count, "restartPolicy": restart, "template": template(**fields)}


def _training_job(kind, replica_map, container_name, api_version="kubeflow.org/v1"):
    def build(**fields):
        """Capitalised fields are roles, each a count or a `replica`. `roles` adds others. The rest go in the spec."""
        spec = {key: value for key, value in fields.items() if key[0].islower()}
        roles = {key: replica(one) if type(one) is int else one for key, one in fields.items() if key not in spec}
        roles = deepcopy(roles | spec.pop("roles", {}))
        for one in roles.values():
            _name_first_container(one, container_name)
        return resource(api_version, kind, {**spec, replica_map: roles})

    return build


def _name_first_container(holder, name):
    try:
        holder["template"]["spec"]["containers"][0].setdefault("name", name)
    except (AttributeError, LookupError, TypeError):
        return  # the case has none, on purpose


pytorch = _training_job("PyTorchJob", "pytorchReplicaSpecs", "pytorch")
tensorflow = _training_job("TFJob", "tfReplicaSpecs", "tensorflow")
xgboost = _training_job("XGBoostJob", "xgbReplicaSpecs", "xgboost")
paddle = _training_job("PaddleJob", "paddleReplicaSpecs", "paddle")
jax = _training_job("JAXJob", "jaxReplicaSpecs", "jax")
mxnet = _training_job("MXJob", "mxReplicaSpecs", "mxnet")
mpi_v1 = _training_job("MPIJob", "mpiReplicaSpecs", "mpi")
mpi_v2 = _training_job("MPIJob", "mpiReplicaSpecs", "mpi", "kubeflow.org/v2beta1")


def worker(count=1, **fields):
    """A PyTorchJob with Workers alone."""
    return pytorch(Worker=replica(count, **fields))


def elastic(workers=2, *, master=None, **policy):
    return pytorch(elasticPolicy=policy, Master=master, Worker=workers)


def batch_job(spec=None, **fields):
    return resource("batch/v1", "Job", {**(spec or {}), "template": template(**{"name": "main", **fields})})


def cron_job(**fields):
    spec = {"schedule": "0 0 * * *", "jobTemplate": {"spec": batch_job(**fields)["spec"]}}
    return resource("batch/v1", "CronJob", spec)


def step(job="node", ancestor="trainer", *, replicas=None, spec=None, **fields):
    """One of the replicated jobs of a runtime or a JobSet. Its container has the job's name unless given one."""
    metadata = {"labels": {ANCESTOR: ancestor}} if ancestor else None
    job_spec = {**(spec or {}), "template": template(**{"name": job, **fields})}
    return {"name": job, "replicas": replicas, "template": {"metadata": metadata, "spec": job_spec}}


def jobset(*steps, **spec):
    return resource("jobset.x-k8s.io/v1alpha2", "JobSet", {**spec, "replicatedJobs": list(steps)})


def runtime(*steps, kind="ClusterTrainingRuntime", namespace=None, labels=None, **policy):
    spec = {"mlPolicy": policy or {"torch": {}}, "template": {"spec": {"replicatedJobs": list(steps or [step()])}}}
    return resource("trainer.kubeflow.org/v1alpha1", kind, spec, "base", namespace=namespace, labels=labels)


def train_job(spec=None, *, reference=None, **trainer):
    """A TrainJob that uses `runtime()`."""
    fields = {"runtimeRef": {"name": "base", **(reference or {})}, "trainer": trainer or None, **(spec or {})}
    return resource("trainer.kubeflow.org/v1alpha1", "TrainJob", fields)


def on_stock(name, spec=None, **trainer):
    """A TrainJob that uses one of the runtimes that Trainer ships."""
    return train_job(spec, reference={"name": name}, **trainer)


def with_jobset(base, **fields):
    """A runtime with more fields in its JobSet's spec."""
    base["spec"]["template"]["spec"] |= fields
    return base


def patched(job="node", manager="example.com/team", **pod):
    """A TrainJob that patches the pods of one of its runtime's jobs."""
    jobs = [{"name": job, "template": {"spec": {"template": {"spec": pod}}}}]
    patch = {"manager": manager, "trainingRuntimeSpec": {"template": {"spec": {"replicatedJobs": jobs}}}}
    return train_job({"runtimePatches": [patch]})


def hpa(target=None, *, version="autoscaling/v2", **spec):
    reference = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "resnet", **(target or {})}
    return resource(version, "HorizontalPodAutoscaler", {"scaleTargetRef": reference, "maxReplicas": 4, **spec}, "up")


def service(selector):
    return resource("v1", "Service", {"selector": selector}, "dashboard")


def expression(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values) or None}


def budget(*expressions, labels=None):
    """A PodDisruptionBudget, for its selector with expressions."""
    selector = {"matchLabels": labels, "matchExpressions": list(expressions)}
    return resource("policy/v1", "PodDisruptionBudget", {"selector": selector}, "keep")


def experiment(trial, **fields):
    return resource("kubeflow.org/v1beta1", "Experiment", {"trialTemplate": {**fields, "trialSpec": trial}}, "sweep")


def flyte_task(**custom):
    return {"id": {"name": "train"}, "type": "pytorch", "taskTypeVersion": 1, "custom": custom}
