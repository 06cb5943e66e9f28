# The clean manifests that the values in this folder are put into.
pytorchjob:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata: {name: resnet}
  spec:
    pytorchReplicaSpecs:
      Worker:
        template:
          spec:
            containers: [{name: pytorch, image: "train:1"}]
mpijob:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata: {name: resnet}
  spec:
    mpiReplicaSpecs:
      Launcher:
        template:
          spec:
            containers: [{name: mpi, image: "train:1"}]
job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: resnet}
  spec: &job
    template:
      spec:
        restartPolicy: Never
        containers: [{name: main, image: "train:1"}]
cronjob:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: resnet}
  spec:
    schedule: 0 3 * * *
    jobTemplate: {spec: *job}
jobset:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: resnet}
  spec: &jobset
    replicatedJobs:
      - {name: setup, template: {spec: *job}}
      - {name: node, template: {spec: *job}}
runtime:
  apiVersion: trainer.kubeflow.org/v1alpha1
  kind: ClusterTrainingRuntime
  metadata: {name: torch}
  spec:
    template: {spec: *jobset}
hpa:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: resnet}
  spec: &hpa
    scaleTargetRef: {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: resnet}
    maxReplicas: 4
hpa-v1:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: resnet}
  spec: *hpa
experiment:
  apiVersion: kubeflow.org/v1beta1
  kind: Experiment
  metadata: {name: sweep}
  spec:
    objective: {type: minimize, objectiveMetricName: loss}
    algorithm: {algorithmName: random}
    parameters: [{name: lr, parameterType: double, feasibleSpace: {min: "1", max: "2"}}]
    trialTemplate:
      primaryContainerName: main
      trialParameters: [{name: rate, reference: lr}]
      trialSpec: {apiVersion: batch/v1, kind: Job, spec: *job}
