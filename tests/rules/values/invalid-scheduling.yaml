- pod:
    nodeName|priorityClassName: {good: [a.b, ""], bad: [A]}
    nodeSelector: {good: [{example.com/pool: a100}], bad: [{a b: c, d: e f}]}
    preemptionPolicy: {good: [PreemptLowerPriority, Never], bad: ["", zzz]}
    schedulingGates.0.name: {good: [example.com/quota], bad: ["", a b]}
    good: [{nodeName: a, schedulingGates: []}, {nodeName: "", schedulingGates: [{name: quota}]}]
    bad: [{nodeName: a, schedulingGates: [{name: quota}]}]

- pod.tolerations.0:
    good:
      - {operator: Exists}
      - {key: "", operator: Exists}
      - {operator: $X}
      - {key: $X}
      - {key: a, operator: Exists, value: ""}
      - {key: a, effect: NoExecute, tolerationSeconds: 5}
      - {key: a, effect: $X, tolerationSeconds: 5}
    bad:
      - {effect: NoSchedule}
      - {operator: Equal}
      - {key: "", operator: ""}
      - {key: a, operator: Exists, value: b}
      - {key: a, tolerationSeconds: 0}
      - {key: a, effect: NoSchedule, tolerationSeconds: 5}

- pod.tolerations.0:
    with: {key: a}
    key: {good: [nvidia.com/gpu], bad: [a b]}
    operator: {good: [Equal, Exists, ""], bad: [zzz]}
    value: {good: [A_b, ""], bad: [a b]}
    effect: {good: [NoSchedule, PreferNoSchedule, NoExecute, ""], bad: [zzz]}

- pod.affinity.nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: {good: [[{}]], bad: [[]]}
      nodeSelectorTerms.0: &node-term
        matchExpressions.0:
          with: {key: pool, operator: In, values: ["1"]}
          good:
            - {values: [a, b]}
            - {values: [$MORE]}
            - {operator: Gt, values: ["1", "2", $MORE]}
            - {operator: Exists, values: []}
            - {operator: DoesNotExist, values: null}
          bad:
            - {values: []}
            - {operator: NotIn, values: null}
            - {operator: Gt, values: null}
            - {operator: Lt, values: null}
            - {operator: Gt, values: ["1", "2"]}
            - {operator: Lt, values: ["1", "2"]}
          key: {good: [example.com/pool], bad: ["", a b]}
          operator: {good: [In, NotIn, Gt, Lt], bad: ["", zzz, Exists, DoesNotExist]}
        matchFields.0:
          with: {key: metadata.name, operator: In, values: [a]}
          key: {good: [metadata.name], bad: ["", zzz]}
          operator: {good: [In, NotIn], bad: ["", Exists]}
          values: {good: [[a.b]], bad: [null, [], [a, b], [""], [A]]}
      nodeSelectorTerms.0.matchExpressions.0:
        with: {key: pool, operator: In}
        values.0: {good: [A_b, ""], bad: [a b]}
    preferredDuringSchedulingIgnoredDuringExecution.0:
      with: {weight: 1, preference: {}}
      weight: &weight {good: [1, 100], bad: [0, 101]}
      preference: *node-term
      # A preference's values are not held to the rules for labels.
      preference.matchExpressions.0: {good: [{key: pool, operator: In, values: [a b]}]}

- pod.affinity.podAffinity|podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution.0: &pod-term
      with: {topologyKey: zone, labelSelector: {}}
      good:
        - {matchLabelKeys: [a], mismatchLabelKeys: [b]}
        - {matchLabelKeys: [$X], mismatchLabelKeys: [$Y]}
        - {labelSelector: null, matchLabelKeys: []}
      bad:
        - {matchLabelKeys: [a, b], mismatchLabelKeys: [c, b]}
        - {labelSelector: null, matchLabelKeys: [a]}
        - {labelSelector: null, mismatchLabelKeys: [a]}
      topologyKey: {good: [example.com/rack], bad: ["", a b]}
      namespaces.0: {good: [a, az-09, "a{63}"], bad: ["", a.b, -a, a-, A, "a{64}"]}
      matchLabelKeys|mismatchLabelKeys.0: {good: [example.com/run], bad: ["", a b]}
      labelSelector|namespaceSelector: &selector
        matchLabels: {good: [{a: b}], bad: [{a b: c}, {a: b c}]}
        matchExpressions.0:
          with: {key: team, operator: In, values: [a]}
          good: [{operator: Exists, values: null}, {operator: DoesNotExist, values: []}]
          bad: [{values: []}, {operator: NotIn, values: null}]
          key: {good: [example.com/team], bad: ["", a b]}
          operator: {good: [In, NotIn], bad: ["", Gt, Exists, DoesNotExist]}
          values.0: {good: [A_b], bad: [a b]}
    preferredDuringSchedulingIgnoredDuringExecution.0:
      with: {weight: 1, podAffinityTerm: {topologyKey: zone}}
      weight: *weight
      podAffinityTerm: *pod-term

- pod.topologySpreadConstraints.0:
    with: {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}
    bad: [{whenUnsatisfiable: ScheduleAnyway, minDomains: 2}, {labelSelector: null, matchLabelKeys: [a]}]
    maxSkew|minDomains: {good: [1], bad: [0]}
    topologyKey: {good: [rack], bad: [""]}
    whenUnsatisfiable: {good: [DoNotSchedule, ScheduleAnyway], bad: ["", zzz]}
    nodeAffinityPolicy|nodeTaintsPolicy: {good: [Honor, Ignore], bad: ["", zzz]}
    matchLabelKeys.0: {good: [example.com/run], bad: ["", a b]}
    labelSelector: *selector
