- container.resources:
    limits:
      good:
        - {cpu: 0, memory: 1Gi, ephemeral-storage: 1Gi}
        - {cpu: 500m, nvidia.com/gpu: 0, example.com/disk: 2k}
        - {kubernetes.io/share: 500m}
        - {nvidia.com/gpu: $X}
        - {cpu: 1, hugepages-2Mi: 4Mi}
        - {memory: 1Gi, hugepages-1: 3}
        - {hugepages-2Mi: 4Mi, $MORE: here}
      bad:
        - {GPUs: 1}
        - {memroy: 1Gi, zzz: $X}
        - {requests.example.com/disk: 1}
        - {example.com/a b: 1}
        - {cpu: -1m}
        - {nvidia.com/gpu: 500m}
        - {cpu: 1, hugepages-2Mi: 3Mi}
        - {cpu: 1, hugepages-big: 1}
        - {cpu: 1, hugepages-0: 1}
        - {cpu: 1, hugepages-500m: 1}
        - {ephemeral-storage: 1Gi, hugepages-2Mi: 4Mi, hugepages-1Gi: 1Gi}
    good:
      - {requests: {cpu: 1, kubernetes.io/share: 1}}
      - {requests: {nvidia.com/gpu: $NULL, zzz: $NULL}}
      - {requests: {cpu: 1}, limits: {cpu: 2}}
      - {requests: {cpu: 1}, limits: {cpu: 1000m}}
      - {requests: {cpu: 2}, limits: {cpu: $X}}
      - {requests: {cpu: $X}, limits: {cpu: 1}}
      - {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 1}}
      - {requests: {nvidia.com/gpu: 1}, limits: {$MORE: here}}
      - {requests: {memory: 1Gi}, limits: {hugepages-2Mi: 4Mi}}
      - {requests: {hugepages-2Mi: 4Mi}, limits: $X}
      - {requests: {$MORE: here}, limits: {hugepages-2Mi: 4Mi}}
    bad:
      - {requests: {cpu: 1001m, memory: 2Gi}, limits: {cpu: 1, memory: 1Gi}}
      - {requests: {nvidia.com/gpu: 1}}
      - {requests: {nvidia.com/gpu: $X}}
      - {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}
      - {requests: {nvidia.com/gpu: 2}, limits: {nvidia.com/gpu: 1}}
      - {requests: {nvidia.com/gpu: 500m}}
      - {requests: {cpu: 1, hugepages-2Mi: 2Mi}}
      - {requests: {cpu: 1, hugepages-2Mi: 2Mi}, limits: {hugepages-2Mi: 4Mi}}

- pod:
    with:
      containers: [{name: pytorch, image: "train:1", resources: {claims: [{name: gpu}]}}]
      resourceClaims: [{name: net, resourceClaimName: a}, {name: gpu, resourceClaimName: b}]
    containers.0.resources.claims.0:
      name: {good: [gpu, $X], bad: [zzz]}
      request: {good: [a-b], bad: [a.b]}
    resourceClaims:
      good: [[$MORE], [{name: $X, resourceClaimName: a}], [{name: net, resourceClaimName: a}, $MORE]]
      bad: [null]

# A TrainJob may add to its runtime's pod.
- runtime.spec.template.spec.replicatedJobs.0.template.spec.template.spec.containers.0:
    resources.claims.0.name: {good: [gpu]}

- pod.resources:
    good: [{limits: {cpu: 1, memory: 1Gi, hugepages-2Mi: 2Mi}}, {limits: {nvidia.com/gpu: $X}}]
    bad:
      - {limits: {nvidia.com/gpu: 1}, requests: {ephemeral-storage: 1Gi, cpu: -1}}
      - {requests: {cpu: 2}, limits: {cpu: 1}}
      - {limits: {hugepages-2Mi: 2Mi}}

- pod:
    with:
      containers:
        - {name: pytorch, image: "train:1", resources: {requests: {cpu: 100m}, limits: {cpu: 1, memory: 1Gi}}}
        - {name: proxy, image: "proxy:1", resources: {requests: {cpu: 200m, memory: 1Gi}}}
        - {name: logs, image: "logs:1"}
    resources:
      good:
        - {requests: {cpu: 300m, memory: 2Gi}}
        - {limits: {cpu: 1, memory: 2Gi}}
        - {requests: {cpu: $X}}
      bad:
        - {requests: {cpu: 299m, memory: 2047Mi}}
        - {limits: {cpu: 999m, memory: 2047Mi}}
        - {requests: {cpu: 299m}, limits: {cpu: 999m}}
        - {requests: {cpu: 200m}, limits: {cpu: 100m}}

- pod.resources: {good: [{limits: {cpu: 0}}]}
