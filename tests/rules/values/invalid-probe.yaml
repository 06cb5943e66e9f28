- container.livenessProbe|readinessProbe|startupProbe:
    bad: [{}, {exec: {command: [ls]}, grpc: {port: 80}}]
    exec: &exec
      good: [{command: [ls]}, {command: [$MORE]}]
      bad: [{}, {command: []}]
    httpGet|tcpSocket.port: &port
      good: [1, 65535, web]
      bad: [0, 65536, "80", ""]
    httpGet: &http
      with: {port: 80}
      scheme: {good: [HTTP, HTTPS, ""], bad: [zzz]}
      httpHeaders.0:
        with: {value: a}
        name: {good: [AZ-az-09], bad: ["", a_b]}
    grpc.port: {good: [1, 65535], bad: [0, 65536]}

- container.livenessProbe|readinessProbe|startupProbe:
    with: {tcpSocket: {port: 80}}
    initialDelaySeconds|timeoutSeconds|periodSeconds|failureThreshold: {good: [0], bad: [-1]}

- container.livenessProbe|startupProbe:
    with: {tcpSocket: {port: 80}}
    successThreshold: {good: [0, 1], bad: [-1, 2]}
    terminationGracePeriodSeconds: {good: [1], bad: [0]}

- container.readinessProbe:
    with: {tcpSocket: {port: 80}}
    successThreshold: {good: [0, 2], bad: [-1]}
    terminationGracePeriodSeconds: {good: [$X], bad: [0, 30]}

- container.lifecycle.postStart|preStop:
    bad: [{}, {exec: {command: [ls]}, sleep: {seconds: 1}}]
    exec: *exec
    httpGet|tcpSocket.port: *port
    httpGet: *http
    sleep.seconds: {good: [0, 30, $X], bad: [-1, 31]}

- pod:
    with: {containers: [{name: pytorch, image: "train:1", lifecycle: {preStop: {sleep: {seconds: 60}}}}]}
    terminationGracePeriodSeconds: {good: [60, $X], bad: [59, 0]}

- pod:
    with: {terminationGracePeriodSeconds: -1}
    containers.0.lifecycle.preStop.sleep.seconds: {bad: [2]}

- pod:
    with: {terminationGracePeriodSeconds: 0}
    containers.0.lifecycle.preStop: {good: [{sleep: {seconds: 0}}, {exec: {command: [ls]}}], bad: [{sleep: {seconds: 1}}]}

# A TrainJob may lengthen its runtime's grace period.
- runtime.spec.template.spec.replicatedJobs.0.template.spec.template.spec.containers.0:
    lifecycle.preStop.sleep.seconds: {good: [31]}

- pod.initContainers.0:
    with: {name: setup, image: "setup:1"}
    good:
      - {}
      - {livenessProbe: $X}
      - {restartPolicy: Always, livenessProbe: {tcpSocket: {port: 80}}}
      - {restartPolicy: $X, livenessProbe: {tcpSocket: {port: 80}}}
    bad: [{restartPolicy: Always, livenessProbe: {tcpSocket: {port: 0}}}]
    livenessProbe|readinessProbe|startupProbe: {bad: [{tcpSocket: {port: 0}}]}
    lifecycle: {bad: [{preStop: {sleep: {seconds: 60}}}]}
