- jobset.spec.failurePolicy.rules:
    "0":
      with: {action: FailJobSet}
      name:
        good: [null, "", a, a_, "A1,b:c", "a{128}", $X]
        bad: [1a, _a, a-b, a.b, "a:", "a,", "a\n", é, "a{129}"]
      onJobFailureReasons.0:
        good: [BackoffLimitExceeded, DeadlineExceeded, FailedIndexes, MaxFailedIndexesExceeded, PodFailurePolicy, $X]
        bad: ["", OOMKilled, podFailurePolicy]
    good:
      - [&nameless {action: FailJobSet}, *nameless]
      - [{name: $X, action: FailJobSet}, {name: $X, action: FailJobSet}]
      - [{name: failurePolicyRule0, action: FailJobSet}, *nameless]
      - [{name: failurePolicyRule1, action: FailJobSet}, $MORE, *nameless]
    bad:
      - [{name: a, action: FailJobSet}, {name: a, action: FailJobSet}]
      - [{name: failurePolicyRule1, action: FailJobSet}, *nameless]

- jobset.spec:
    with: {failurePolicy: {rules: [{action: RestartJob}]}}
    replicatedJobs.0.replicas: {good: [1024, $X], bad: [1025]}

- jobset.spec:
    with: {failurePolicy: {rules: [{action: RestartJobSet}]}}
    replicatedJobs.0.replicas: {good: [1025]}

- jobset.spec:
    with:
      failurePolicy: {restartStrategy: InPlaceRestart}
      replicatedJobs:
        - name: node
          template:
            spec:
              {backoffLimit: 2147483647, podReplacementPolicy: Failed, completions: 2, parallelism: 2,
               template: {spec: {containers: [{name: main}]}}}
    replicatedJobs.0.template.spec:
      backoffLimit: {good: [2147483647, $X], bad: [null, 0]}
      podReplacementPolicy: {good: [$X], bad: [null, TerminatingOrFailed]}
      parallelism: {good: [$X], bad: [null, 1]}
