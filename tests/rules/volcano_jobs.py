"""Small, clean Volcano Jobs to build cases from."""

from tests.rules.manifests import resource, shell, template

API_VERSION = "batch.volcano.sh/v1alpha1"
SSHD = ["/usr/sbin/sshd", "-D"]
_TASK_FIELDS = ("minAvailable", "policies", "dependsOn", "partitionPolicy", "topologyPolicy", "maxRetry")


def task(name="worker", count=1, *, restart="Never", script=None, pod=None, **fields):
    """Fields that are not a task's go in its one container."""
    own = {key: fields.pop(key) for key in _TASK_FIELDS if key in fields}
    fields = {"name": "main", **fields, **({"command": shell(script)} if script else {})}
    pods = template(pod={"restartPolicy": restart, **(pod or {})}, **fields)
    return {"name": name, "replicas": count, **own, "template": pods}


def volcano(*tasks, **spec):
    return resource(API_VERSION, "Job", {**spec, "tasks": list(tasks or [task()])})


def on(event, action, **fields):
    return {"events" if isinstance(event, list) else "event": event, "action": action, **fields}


def after(*names, **fields):
    return {"name": list(names), **fields}


COMPLETES = [on("TaskCompleted", "CompleteJob")]


def torch(*others, arguments=(), masters=1, workers=3, spec=None, **fields):
    """A job with the pytorch plugin. Its master and its workers have the same fields."""
    tasks = (task("master", masters, **fields), task("worker", workers, **fields), *others)
    return volcano(*tasks, **{"plugins": {"pytorch": list(arguments)}, **(spec or {})})


def mpi(script="mpirun --host $MPI_HOST python train.py", *, worker=None, spec=None, **fields):
    """A job with the mpi plugin. The fields are its master's."""
    master = task("master", **{"script": script, "restart": "OnFailure", "policies": COMPLETES, **fields})
    workers = task("worker", **{"count": 2, "command": SSHD, **(worker or {})})
    return volcano(master, workers, **{"plugins": {"mpi": []}, **(spec or {})})
