- pod|container.securityContext:
    runAsUser|runAsGroup: &id {good: [0, 2147483647], bad: [-1, 2147483648]}
    seccompProfile|appArmorProfile:
      good: [{type: Localhost, localhostProfile: a}, {type: Localhost, localhostProfile: $X}, {type: $X, localhostProfile: a}]
      bad: [{type: Localhost}, {type: RuntimeDefault, localhostProfile: a}, {type: Unconfined, localhostProfile: a}]
      type: {good: [RuntimeDefault, Unconfined], bad: ["", zzz]}
    seccompProfile:
      with: {type: Localhost}
      localhostProfile: {good: [a/b, a..b, ""], bad: [/a, a/../b]}
    appArmorProfile:
      with: {type: Localhost}
      localhostProfile: {good: [a b], bad: ["", " a", "a "]}

- pod.securityContext:
    fsGroup: *id
    supplementalGroups.0: *id
    fsGroupChangePolicy: {good: [OnRootMismatch, Always], bad: ["", zzz]}
    supplementalGroupsPolicy: {good: [Merge, Strict], bad: ["", zzz]}
    seLinuxChangePolicy: {good: [Recursive], bad: ["", zzz]}
    sysctls:
      good: [[{name: a, value: "1"}, {name: b, value: "1"}], [{name: $X, value: "1"}, {name: $Y, value: "1"}]]
      bad: [[{name: a, value: "1"}, {name: a, value: "2"}]]
    sysctls.0:
      with: {value: "1"}
      name:
        good: [a, net.ipv4.tcp_rmem, net/a-z/09, "a{253}"]
        bad: ["", Net.core, net..core, net.core_, _net, "a{254}"]

- pod:
    with: {hostNetwork: true, securityContext: {sysctls: [{value: "1"}]}}
    securityContext.sysctls.0.name: {good: [kernel.shmmax, network], bad: [net.core.somaxconn, net/core/somaxconn]}

- pod:
    with: {hostIPC: true, securityContext: {sysctls: [{value: "1"}]}}
    securityContext.sysctls.0.name:
      good: [net.core.somaxconn, kernel.pid_max]
      bad: [kernel.shmmax, kernel/msgmax, kernel.sem, fs.mqueue.msg_max]

- pod:
    with: {securityContext: {sysctls: [{name: net.core.somaxconn, value: "1"}]}}
    hostNetwork: {good: [false, $X]}

- container.securityContext:
    good:
      - {privileged: true, capabilities: {add: [CAP_SYS_ADMIN]}}
      - {allowPrivilegeEscalation: true, privileged: true}
      - {allowPrivilegeEscalation: false, privileged: false, capabilities: {add: [SYS_ADMIN]}}
    bad:
      - {allowPrivilegeEscalation: false, privileged: true}
      - {allowPrivilegeEscalation: false, capabilities: {add: [IPC_LOCK, CAP_SYS_ADMIN]}}
      - {allowPrivilegeEscalation: false, privileged: true, capabilities: {add: [CAP_SYS_ADMIN]}}
    procMount: {good: [Default], bad: ["", zzz]}

- pod:
    with: {containers: [{name: pytorch, image: "train:1", securityContext: {procMount: Unmasked}}]}
    hostUsers: {good: [false, $X], bad: [null, true]}

- release: {kubernetes: "1.36"}
  pod.securityContext.seLinuxChangePolicy: {good: [MountOption]}
