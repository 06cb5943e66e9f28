- container.ports.0:
    with: {containerPort: 80}
    name:
      good: [a, z0-9a, 1a, "a{15}", "", $X]
      bad: ["a{16}", Web, a--b, -a, a-, a_b, "80"]
    containerPort: {good: [1, 65535], bad: [0, 65536]}
    hostPort: {good: [0, 65535], bad: [-1, 65536]}
    protocol: {good: [TCP, UDP, SCTP, ""], bad: [tcp, zzz]}

- container.ports:
    good:
      - [{containerPort: 80, hostPort: 90}, {containerPort: 81, hostPort: 91}]
      - [{containerPort: 80, hostPort: 0}, {containerPort: 81, hostPort: 0}]
      - [{containerPort: 80, hostPort: 90}, {containerPort: 81, hostPort: 90, protocol: UDP}]
      - [{containerPort: 80, hostPort: 90}, {containerPort: 81, hostPort: 90, hostIP: 10.0.0.1}]
      - [{containerPort: 80, hostPort: 90}, {containerPort: 81, hostPort: 90, $MORE: here}]
    bad:
      - [{containerPort: 80, hostPort: 90}, {containerPort: 81, hostPort: 90, protocol: TCP}]

- pod:
    with:
      containers:
        - {name: pytorch, image: "train:1", ports: [{containerPort: 80}]}
        - {name: proxy, image: "proxy:1", ports: [{containerPort: 80}]}
    hostNetwork: {good: [false, $X], bad: [true]}

- pod:
    with:
      containers:
        - {name: pytorch, image: "train:1", ports: [{containerPort: 80}]}
        - {name: proxy, image: "proxy:1", ports: [{containerPort: 80, hostPort: 80}]}
    hostNetwork: {good: [false], bad: [true]}

- pod:
    with: {hostNetwork: true}
    containers.0.ports.0:
      good:
        - {containerPort: 80, hostPort: 80}
        - {containerPort: 80, hostPort: 0}
        - {containerPort: 80, hostPort: $X}
        - {containerPort: $X, hostPort: 80}
      bad: [{containerPort: 80, hostPort: 81}]

# An init container has ended before the others take their ports.
- pod:
    with:
      containers: [{name: pytorch, image: "train:1", ports: [{containerPort: 80, hostPort: 90}]}]
      initContainers: [{name: setup, image: "setup:1"}]
    initContainers.0.ports.0: {good: [{containerPort: 80, hostPort: 90}], bad: [{containerPort: 0}]}
