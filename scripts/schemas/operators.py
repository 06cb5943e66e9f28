"""The kubeflow.org job kinds. They are small enough to write out."""

from scripts.schemas.notation import Definitions, Schema, dated, of, record, resource

# Each kind's replica map, and the first and last minor release that has it.
KINDS = {
    "PyTorchJob": ("pytorchReplicaSpecs", 3, 9),
    "TFJob": ("tfReplicaSpecs", 3, 9),
    "XGBoostJob": ("xgbReplicaSpecs", 3, 9),
    "MXJob": ("mxReplicaSpecs", 3, 8),
    "MPIJob": ("mpiReplicaSpecs", 4, 9),
    "PaddleJob": ("paddleReplicaSpecs", 6, 9),
    "JAXJob": ("jaxReplicaSpecs", 9, 9),
}


def training_operator() -> Definitions:
    return dated({f"1.{minor}": _shared(minor) | _kinds(minor) for minor in range(3, 10)})


def mpi_operator() -> Definitions:
    spec = record(
        "mpiReplicaSpecs",
        mpiReplicaSpecs="{ReplicaSpec}",
        runPolicy="RunPolicy",
        slotsPerWorker="int32",
        sshAuthMountPath="string",
        mpiImplementation=of("string", enum=["OpenMPI", "Intel", "MPICH"]),
        launcherCreationPolicy="string",
        runLauncherAsWorker="boolean",
    )
    return {**_shared(9), "MPIJob": resource("MPIJobSpec"), "MPIJobSpec": spec}


def _since(first: int, minor: int, **fields: str) -> dict[str, str]:
    return fields if minor >= first else {}


def _shared(minor: int) -> Definitions:
    return {
        "ReplicaSpec": record(replicas="int32", restartPolicy="string", template="kubernetes:PodTemplateSpec"),
        "RunPolicy": record(
            cleanPodPolicy="string",
            ttlSecondsAfterFinished="int32",
            activeDeadlineSeconds="int64",
            backoffLimit="int32",
            schedulingPolicy="SchedulingPolicy",
            **_since(7, minor, suspend="boolean"),
            **_since(9, minor, managedBy="string"),
        ),
        "SchedulingPolicy": record(
            minAvailable="int32",
            queue="string",
            minResources="{quantity}",
            priorityClass="string",
            **_since(6, minor, scheduleTimeoutSeconds="int32"),
        ),
    }


def _kinds(minor: int) -> Definitions:
    bounds = {
        "minReplicas": "int32",
        "maxReplicas": "int32",
        "maxRestarts": "int32",
        "metrics": "[kubernetes:MetricSpec]",
    }
    own_fields: dict[str, dict[str, str]] = {
        "PyTorchJob": _since(4, minor, elasticPolicy="ElasticPolicy") | _since(7, minor, nprocPerNode="string"),
        "TFJob": {"successPolicy": "string", "enableDynamicWorker": "boolean"},
        "MXJob": {"jobMode": "string"},
        "MPIJob": {"slotsPerWorker": "int32", "mainContainer": "string", "cleanPodPolicy": "string"},
        "PaddleJob": {"elasticPolicy": "PaddleElasticPolicy"},
    }
    found: dict[str, Schema] = {
        "PaddleElasticPolicy": record(**bounds),
        "ElasticPolicy": record(
            **bounds,
            nProcPerNode="int32",
            rdzvBackend="string",
            rdzvHost="string",
            rdzvId="string",
            rdzvPort="int32",
            rdzvConf="[RendezvousSetting]",
            standalone="boolean",
        ),
        "RendezvousSetting": record(key="string", value="string"),
    }
    for kind, (replicas, first, last) in KINDS.items():
        if first <= minor <= last:
            fields = {replicas: "{ReplicaSpec}", "runPolicy": "RunPolicy", **own_fields.get(kind, {})}
            found[f"{kind}Spec"] = record(f"{replicas} jobMode" if kind == "MXJob" else replicas, **fields)
            found[kind] = resource(f"{kind}Spec")
    return found
