- hpa-v1.spec.targetCPUUtilizationPercentage: {good: [1], bad: [0]}

- hpa.spec:
    maxReplicas: {good: [1], bad: [0]}
    behavior.scaleUp|scaleDown:
      with: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}
      stabilizationWindowSeconds: {good: [0, 3600], bad: [-1, 3601]}
      selectPolicy: {good: [Max, Min, Disabled], bad: [zzz]}
      policies.0:
        type: {good: [Pods, Percent], bad: [zzz]}
        value: {good: [1], bad: [0]}
        periodSeconds: {good: [1, 1800], bad: [0, 1801]}

- hpa.spec.metrics.0:
    with:
      type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}
    good: [{type: $X}]
    bad:
      - {type: zzz}
      - {type: Pods}
      - {pods: {metric: {name: queue}, target: {type: AverageValue, averageValue: 1}}}
    resource: &resource
      name: {good: [memory], bad: [""]}
      target:
        good: [{averageValue: null, averageUtilization: 1}]
        bad: [{averageValue: null}, {averageUtilization: 80}, {averageValue: null, averageUtilization: 0}]
        type: &type {good: [Utilization, Value, AverageValue], bad: ["", zzz]}
        value|averageValue: &amount {good: [1, 1m], bad: [0, -1m]}

- hpa.spec.metrics.0:
    with:
      type: ContainerResource
      containerResource: {name: cpu, container: pytorch, target: {type: AverageValue, averageValue: 1}}
    containerResource: *resource
    containerResource.container: {good: [main], bad: [""]}

- hpa.spec.metrics.0:
    with:
      type: Pods
      pods: {metric: {name: queue}, target: {type: AverageValue, averageValue: 1}}
    pods:
      metric.name: &name {good: [depth], bad: [""]}
      target:
        bad: [{averageValue: null, value: 1}]
        type: *type
        averageUtilization: &percent {good: [1], bad: [0]}
        value|averageValue: *amount

- hpa.spec.metrics.0:
    with:
      type: Object
      object:
        describedObject: {apiVersion: v1, kind: Service, name: queue}
        metric: {name: queue}
        target: {type: Value, value: 1}
    object:
      metric.name: *name
      target: {type: *type, averageUtilization: *percent, value|averageValue: *amount}

- hpa.spec.metrics.0:
    with:
      type: External
      external: {metric: {name: queue}, target: {type: Value, value: 1}}
    external:
      metric.name: *name
      target:
        good: [{value: null, averageValue: 1m}]
        bad: [{value: null}, {averageValue: 1}, {value: null, averageValue: 0}]
        type: *type
        averageUtilization: *percent
        value: *amount
