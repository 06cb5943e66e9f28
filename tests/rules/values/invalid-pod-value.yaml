- pod:
    serviceAccountName:
      good: [a, az-09.b, "a{253}", ""]
      bad: [A, a_b, .a, a., a..b, a-.b, "a{254}"]
    runtimeClassName: {good: [a.b], bad: ["", A]}
    hostname|subdomain: {good: [a-b, "a{63}", ""], bad: [a.b, "a{64}"]}
    activeDeadlineSeconds: {good: [1, 2147483647], bad: [0, 2147483648]}
    dnsPolicy: {good: [ClusterFirst, ClusterFirstWithHostNet, Default, ""], bad: [zzz, None]}
    dnsConfig:
      nameservers:
        good: [[1.1.1.1, 1.1.1.2, 1.1.1.3], [1.1.1.1, 1.1.1.2, 1.1.1.3, 1.1.1.4, $MORE]]
        bad: [[1.1.1.1, 1.1.1.2, 1.1.1.3, 1.1.1.4]]
      nameservers.0:
        good: [10.0.0.1, 010.000.0.1, "::1", "::ffff:10.0.0.1", "::ffff:010.0.0.1"]
        bad: ["", dns, 10.0.0, 10.0.0.256, 10..0.1, .10.0.1, 10.0.1., "fe80::1%eth0"]
      searches:
        good: [[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, af]]
        bad: [[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, af, ag]]
      searches.0: {good: [a.b, a.b., ., _a.b_c, "_a{252}"], bad: ["", A, a..]}
      options.0: {good: [{name: ndots}], bad: [{value: "2"}, {name: ""}]}
    hostAliases.0:
      with: {ip: 10.0.0.1}
      ip: {good: ["::1"], bad: ["", host]}
      hostnames.0: {good: [a.b], bad: ["", A]}
    readinessGates.0.conditionType: {good: [example.com/Ready], bad: ["", a b]}
    os.name: {good: [linux, windows], bad: ["", zzz]}
    ephemeralContainers: {good: [[]], bad: [[{name: debug, image: "debug:1"}]]}
    resourceClaims.0:
      with: {name: gpu}
      good: [{$MORE: here}]
      bad: [{}, {resourceClaimName: a, resourceClaimTemplateName: b}]
      resourceClaimName|resourceClaimTemplateName: {good: [a.b], bad: ["", A]}
    resourceClaims:
      good: [[$X]]
      bad: [[{name: "", resourceClaimName: a}], [{name: a.b, resourceClaimName: a}]]
    good:
      - {dnsPolicy: None, dnsConfig: {nameservers: [1.1.1.1]}}
      - {dnsPolicy: None, dnsConfig: $X}
      - {hostPID: true, shareProcessNamespace: false}
      - {hostPID: false, shareProcessNamespace: true}
      - {hostUsers: false, hostNetwork: false, hostPID: $X}
      - {hostUsers: true, hostNetwork: true, hostPID: true, hostIPC: true}
      - {serviceAccount: a}
      - {serviceAccount: A, serviceAccountName: a}
    bad:
      - {dnsPolicy: None, dnsConfig: {nameservers: []}}
      - {hostPID: true, shareProcessNamespace: true}
      - {hostUsers: false, hostNetwork: true, hostPID: true, hostIPC: true}
      - {serviceAccount: A}
      - {serviceAccount: A, serviceAccountName: ""}

- release: {training-operator: "1.8"}
  pod.resourceClaims.0: {good: [{name: gpu, source: {resourceClaimName: a}}]}

- pytorchjob.spec.pytorchReplicaSpecs.Worker:
    restartPolicy: {good: [Always, OnFailure, Never, ExitCode, ""], bad: [zzz]}
    template.metadata:
      labels: {good: [{a: b}, {a b: $NULL}], bad: [{a b: c, d: e f}]}
      annotations: {good: [{a: b c}, {a b: $NULL}], bad: [{a b: c}]}

# That one is `invalid-run-policy`.
- mpijob.spec.mpiReplicaSpecs.Launcher.restartPolicy: {good: [zzz]}

- container:
    name: {good: [a-b], bad: ["", a.b]}
    image: {good: ["train:2"], bad: [" train:1", "train:1 "]}
    imagePullPolicy: {good: [Always, IfNotPresent, Never, ""], bad: [zzz]}
    terminationMessagePolicy: {good: [File, FallbackToLogsOnError, ""], bad: [zzz]}
    restartPolicy: {good: [$X], bad: [Always, Never]}
    resizePolicy:
      good: [[{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]]
      bad: [[{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: cpu, restartPolicy: NotRequired}]]

- pytorchjob.spec.pytorchReplicaSpecs.Worker:
    with: {restartPolicy: OnFailure}
    template.spec.containers.0.resizePolicy.0:
      with: {resourceName: cpu, restartPolicy: NotRequired}
      resourceName: {good: [cpu, memory], bad: ["", zzz]}
      restartPolicy: {good: [NotRequired, RestartContainer], bad: ["", zzz]}

- pod.initContainers.0:
    with: {name: setup, image: "setup:1"}
    restartPolicy: {good: [Always], bad: [Never]}

- release: {kubernetes: "1.33"}
  container.restartPolicy: {bad: [Always]}

- release: {kubernetes: "1.35"}
  container.restartPolicy: {good: [Always, OnFailure, Never, null, $X], bad: ["", zzz]}
