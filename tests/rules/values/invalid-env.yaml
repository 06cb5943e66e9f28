- container.env.0:
    with: {name: RATE}
    good:
      - {value: a}
      - {value: "", valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {value: $X, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {value: a, valueFrom: $X}
    bad: [{value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    name:
      good: [a, "1 <", ">~", $X]
      bad: ["", a=b, é, "a\tb"]
    valueFrom:
      good: [{$MORE: here}, {fieldRef: $X}, {fileKeyRef: $X}]
      bad:
        - {}
        - {configMapKeyRef: {name: a, key: a}, secretKeyRef: {name: a, key: a}}
      configMapKeyRef|secretKeyRef:
        with: {name: settings, key: rate}
        name: {good: [a.b], bad: [null, "", A, a-]}
        key:
          good: [az-AZ_0.9, .a, a..b, "a{253}"]
          bad: ["", a/b, ., ..a, "a{254}"]
      fieldRef:
        with: {fieldPath: metadata.name}
        apiVersion: {good: [v1, ""], bad: [v2]}
        fieldPath:
          good:
            - metadata.name
            - metadata.namespace
            - metadata.uid
            - spec.nodeName
            - spec.serviceAccountName
            - spec.host
            - status.hostIP
            - status.hostIPs
            - status.podIP
            - status.podIPs
            - metadata.labels['example.com/team']
            - metadata.annotations['Example.com/team']
            - $X
          bad:
            - ""
            - zzz
            - status.podIp
            - metadata.labels
            - metadata.labels["team"]
            - metadata.labels['']
            - metadata.labels['Example.com/team']
            - metadata.annotations['a b']
      resourceFieldRef:
        good: [{resource: $X, divisor: 1m}, {resource: limits.cpu, divisor: $X}]
        resource:
          good:
            - limits.cpu
            - limits.memory
            - limits.ephemeral-storage
            - limits.hugepages-2Mi
            - requests.cpu
            - requests.memory
            - requests.ephemeral-storage
            - requests.hugepages-2Mi
          bad: ["", zzz, limits.gpu]

- container.env.0:
    with: {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
    valueFrom.resourceFieldRef.divisor: {good: [1, 1m, "0"], bad: [2, 1k]}

- container.env.0:
    with: {name: BYTES, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
    valueFrom.resourceFieldRef.divisor:
      good: [1, 1k, 1M, 1G, 1T, 1P, 1E, 1Ki, 1Mi, 1Gi, 1Ti, 1Pi, 1Ei]
      bad: [1m, 2Mi, 1024Ei]

- container.envFrom.0:
    bad: [{prefix: A_}, {configMapRef: {name: a}, secretRef: {name: a}}]
    configMapRef|secretRef:
      bad: [{}]
      name: {good: [a, a.b, a-, ab-, a.-, "a{253}-"], bad: ["", A, "-", A_b-]}

- container.envFrom.0:
    with: {secretRef: {name: keys}}
    prefix: {good: [A_, ""], bad: [A=]}
