- job.spec:
    parallelism|completions|backoffLimit|activeDeadlineSeconds|ttlSecondsAfterFinished: {good: [0], bad: [-1]}
    completionMode: {good: [NonIndexed, Indexed], bad: ["", zzz]}
    podReplacementPolicy: {good: [Failed, TerminatingOrFailed], bad: ["", zzz]}
    good:
      - {parallelism: 2}
      - {completionMode: Indexed, parallelism: 2, completions: 2}
      - {completionMode: Indexed, parallelism: 2, completions: $X}
      - {completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: 1}]}}
      - {completionMode: $X, backoffLimitPerIndex: 1}
    bad:
      - {completionMode: Indexed, parallelism: 2}
      - {backoffLimitPerIndex: 1}
      - {completionMode: NonIndexed, maxFailedIndexes: 1}
      - {successPolicy: {rules: [{succeededCount: 1}]}}
    template.spec.restartPolicy: {good: [Never, OnFailure, $X], bad: [null, "", Always]}
    podFailurePolicy.rules.0:
      with: {action: Ignore, onExitCodes: {operator: In, values: [1]}}
      good: [{onExitCodes: null, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]
      bad: [{onExitCodes: null}, {onPodConditions: [{type: DisruptionTarget, status: "True"}]}]
      action: {good: [FailJob, Ignore, Count], bad: ["", zzz]}
      onExitCodes:
        good: [{operator: NotIn, values: [0]}]
        operator: {good: [In, NotIn], bad: ["", zzz]}
        values: {good: [[1, 2], [1, $X]], bad: [[], [0], [2, 1], [1, 1]]}

- job.spec:
    with: {completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1}
    backoffLimitPerIndex|maxFailedIndexes: {good: [0], bad: [-1]}
    podFailurePolicy.rules.0: {good: [{action: FailIndex, onExitCodes: {operator: In, values: [1]}}]}

- job.spec:
    with: {podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]}}
    template.spec.restartPolicy: {good: [$X], bad: [OnFailure]}

- job.spec:
    with: {manualSelector: true, template: {metadata: {labels: {team: a}}}}
    selector:
      matchLabels: {good: [{team: a}], bad: [{team: b c}]}
      matchExpressions.0:
        with: {key: team, operator: In, values: [a]}
        good: [{operator: Exists, values: null}]
        bad: [{values: []}]
        key: {bad: [a b]}
        operator: {bad: [zzz, Exists]}
        values.1: {good: [A_b], bad: [a b]}

- cronjob.spec:
    concurrencyPolicy: {good: [Allow, Forbid, Replace, ""], bad: [zzz]}
    startingDeadlineSeconds|successfulJobsHistoryLimit|failedJobsHistoryLimit: {good: [0], bad: [-1]}
    jobTemplate.spec.parallelism: {bad: [-1]}
    schedule:
      good:
        - 0 0 1 1 0
        - 59 23 31 12 6
        - 0-59/5 1,2, ? */02 1-1
        - 0 0 1 jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec sun,mon,tue,wed,thu,fri,sat
        - 0 0 1 1-JAN 0-SUN
        - 0 0 1 dec-12 sat-6
        - "@yearly"
        - "@annually"
        - "@monthly"
        - "@weekly"
        - "@daily"
        - "@midnight"
        - "@hourly"
        - "@every 5m"
      bad:
        - ""
        - 0 0 1 1
        - 0 0 1 1 0 0
        - 60 0 1 1 0
        - 0 24 1 1 0
        - 0 0 0 1 0
        - 0 0 32 1 0
        - 0 0 1 0 0
        - 0 0 1 13 0
        - 0 0 1 1 7
        - 0 0 1 1 jan
        - x 0 1 1 0
        - 0,60 0 1 1 0
        - 0-60 0 1 1 0
        - 5-4 0 1 1 0
        - -1 0 1 1 0
        - "*/0 0 1 1 0"
        - "@often"
        - "@every"

- pytorchjob.spec.pytorchReplicaSpecs.Worker.replicas: {good: [0, null, $X], bad: [-1]}

# JobSet fills in a restart policy and makes its Jobs indexed.
- jobset.spec.replicatedJobs.0.template.spec:
    good: [{backoffLimitPerIndex: 1}, {completionMode: Indexed, parallelism: 2}]
    bad: [{parallelism: -1}]
    template.spec.restartPolicy: {good: [null], bad: [Always]}

- jobset.spec:
    replicatedJobs.1.dependsOn.0:
      with: {status: Complete}
      name: &job-name {good: [setup, $X], bad: [setpu, zzz]}
    successPolicy: {with: {operator: All}, targetReplicatedJobs.0: *job-name}
    failurePolicy.rules.0: {with: {name: a, action: FailJobSet}, targetReplicatedJobs.0: *job-name}
    coordinator.replicatedJob: *job-name
    startupPolicy.startupPolicyOrder: {good: [InOrder]}
    volumeClaimPolicies.0.templates.0.metadata: {good: [{name: a}, {name: a, namespace: ""}], bad: [{name: a, namespace: b}]}

- jobset.spec:
    with: {startupPolicy: {startupPolicyOrder: InOrder}}
    replicatedJobs.1.dependsOn: {bad: [[{name: setup, status: Ready}, {name: $X, status: Ready}]]}

- jobset.spec:
    with: {startupPolicy: {startupPolicyOrder: AnyOrder}}
    replicatedJobs.1.dependsOn: {good: [[{name: setup, status: Ready}]]}

- runtime.spec.mlPolicy:
    good: [{torch: {}, numNodes: 2}]
    bad: [{torch: {}, mpi: {}}, {jax: {}, xgboost: {}, flux: {}}]
    torch.envInjection.targets.0:
      with: {jobName: node}
      containerNames: {good: [[proxy]], bad: [[proxy, node]]}

- release: {trainer: "2.1"}
  runtime.spec.mlPolicy:
    good: [{torch: {elasticPolicy: {minNodes: 1}}}, {numNodes: 2, torch: {}}]
    bad: [{numNodes: 2, torch: {elasticPolicy: {minNodes: 1}}}]
