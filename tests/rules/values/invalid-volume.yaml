- pod.volumes.0:
    with: {name: data}
    good: [{}, {emptyDir: {}, hostPath: $X}]
    bad: [{emptyDir: {}, hostPath: {path: /data}}]
    name: {good: [a-b], bad: ["", a.b]}
    emptyDir.sizeLimit: {good: [0, 1Gi], bad: [-1, -1m]}
    hostPath:
      with: {path: /data}
      path: {good: [/a..b], bad: ["", /a/../b]}
      type:
        good: [DirectoryOrCreate, Directory, FileOrCreate, File, Socket, CharDevice, BlockDevice, ""]
        bad: [zzz]
    persistentVolumeClaim.claimName: &needed {good: [a], bad: [""]}
    nfs:
      with: {server: files, path: /}
      server: *needed
      path: {good: [/a], bad: ["", a/]}
    secret:
      with: {secretName: keys}
      secretName: {good: [a], bad: [null, ""]}
      defaultMode: &mode {good: [0, 511], bad: [-1, 512]}
      items.0: &key-as-file
        with: {key: a, path: a}
        key: *needed
        path: &file {good: [a/b, .a, a..b, a/..b], bad: ["", /a, a/../b, ..a]}
        mode: *mode
    configMap:
      with: {name: settings}
      name: *needed
      defaultMode: *mode
      items.0: *key-as-file
    downwardAPI|projected.defaultMode: *mode
    downwardAPI: &downward
      items:
        bad:
          - [{path: a}]
          - [{path: a, fieldRef: {fieldPath: metadata.name}, resourceFieldRef: {containerName: a, resource: limits.cpu}}]
        0:
          with: {path: a, fieldRef: {fieldPath: metadata.name}}
          path: *file
          mode: *mode
          fieldRef.apiVersion: {good: [v1], bad: [v2]}
          fieldRef.fieldPath:
            good: [metadata.name, metadata.namespace, metadata.uid, metadata.labels, metadata.annotations]
            bad: ["", spec.nodeName]
      items.0:
        with: {path: a, resourceFieldRef: {containerName: pytorch, resource: limits.cpu}}
        resourceFieldRef:
          containerName: {good: [pytorch], bad: [null, ""]}
          resource: {good: [limits.memory], bad: ["", zzz]}
          divisor: {good: [1m], bad: [2]}
    projected.sources:
      good: [[{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: a, items: [{key: a, path: b}]}}]]
      bad:
        - [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: a, items: [{key: a, path: a}]}}]
        - [{secret: {name: a}, configMap: {name: a}}]
    projected.sources.0:
      secret|configMap:
        with: {name: settings}
        name: *needed
        items.0: *key-as-file
      downwardAPI: *downward
    csi:
      with: {driver: example.com}
      driver: {good: [S3.Example.com, "a{63}"], bad: ["", a_b, "a{64}"]}
      nodePublishSecretRef.name: {good: [a.b], bad: ["", A]}
    ephemeral: {bad: [{}]}
    ephemeral.volumeClaimTemplate:
      with: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      metadata:
        labels: {good: [{a: b}], bad: [{a: b c}]}
        annotations: {good: [{a: b c}], bad: [{a b: c}]}
        name|namespace: {good: [""], bad: [a]}
      spec:
        resources.requests.storage: {good: [1, 1m, $X], bad: [null, 0, -1]}
        accessModes:
          good:
            - [ReadWriteOnce, ReadOnlyMany, ReadWriteMany]
            - [ReadWriteOncePod]
            - [ReadWriteOncePod, ReadWriteOncePod]
            - [ReadWriteOncePod, $X]
          bad: [null, [], [""], [zzz], [ReadWriteOnce, ReadWriteOncePod]]
        volumeMode: {good: [Filesystem, Block], bad: ["", zzz]}
        storageClassName|volumeAttributesClassName: {good: [a.b, ""], bad: [A]}
        dataSource|dataSourceRef:
          with: {apiGroup: example.com, kind: Snapshot, name: a}
          good: [{apiGroup: null, kind: PersistentVolumeClaim}]
          name|kind: *needed
          apiGroup: {good: [a.b], bad: [null, "", A]}
        selector:
          matchLabels: {good: [{a: b}], bad: [{a: b c}]}
          matchExpressions.0:
            with: {key: tier, operator: In, values: [a]}
            bad: [{values: []}]
            key: {good: [a], bad: [a b]}
            operator: {good: [NotIn], bad: [zzz, Exists]}
            values.0: {good: [A_b], bad: [a b]}
    gitRepo:
      with: {repository: example.com/a.git}
      repository: *needed
      directory: {good: [a/b, ""], bad: [/a, ..]}
    gcePersistentDisk:
      with: {pdName: a}
      pdName: *needed
      partition: &byte {good: [0, 255], bad: [-1, 256]}
    awsElasticBlockStore|cinder|portworxVolume.volumeID: *needed
    awsElasticBlockStore: {with: {volumeID: a}, partition: *byte}
    cinder: {with: {volumeID: a}, secretRef.name: *needed}
    azureFile:
      with: {secretName: a, shareName: a}
      secretName|shareName: *needed
    azureDisk:
      with: {diskName: a, diskURI: "https://example.com/a"}
      good: [{kind: Managed, diskURI: /subscriptions/a}, {kind: $X, diskURI: /subscriptions/a}]
      diskName: *needed
      diskURI: {good: [$X], bad: ["", /subscriptions/a]}
      cachingMode: {good: [None, ReadOnly, ReadWrite], bad: ["", zzz]}
      kind: {good: [Shared, Dedicated], bad: ["", zzz, Managed]}
    cephfs.monitors: {good: [[a]], bad: [[]]}
    rbd:
      with: {monitors: [a], image: a}
      monitors: {bad: [[]]}
      image: *needed
    glusterfs:
      with: {endpoints: a, path: a}
      endpoints|path: *needed
    iscsi:
      with: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}
      targetPortal: *needed
      iqn:
        good: [eui.0123456789abcdef, naa.0123456789abcdef0123456789abcdef]
        bad: ["", a, eui., iqn.201-04.a, iqn.2001-4.a]
      lun: *byte
    fc:
      good: [{wwids: [a]}, {targetWWNs: [a], wwids: [], lun: 0}]
      bad: [{}, {targetWWNs: [a]}, {targetWWNs: [a], wwids: [a], lun: 0}]
    flexVolume.driver: *needed
    vsphereVolume.volumePath: *needed

- pod:
    with: {serviceAccountName: trainer, volumes: [{name: data}]}
    volumes.0.projected.sources.0.serviceAccountToken:
      with: {path: token}
      path: *file
      expirationSeconds: {good: [600, 4294967296], bad: [599, 4294967297]}

- pod.volumes.0:
    with: {name: data, fc: {targetWWNs: [a]}}
    fc.lun: *byte

# Before 1.35 the API server drops an image volume without looking at it.
- pod.volumes.0: {good: [{name: data, image: {reference: "data:1", pullPolicy: zzz}}]}

- release: {kubernetes: "1.35"}
  pod.volumes.0:
    with: {name: data, image: {reference: "data:1"}}
    image.pullPolicy: {good: [Always, IfNotPresent, Never, ""], bad: [zzz]}

- pod:
    with: {volumes: [{name: data, emptyDir: {}}]}
    containers.0.volumeMounts.0:
      with: {name: data, mountPath: /data}
      good:
        - {subPath: a, subPathExpr: ""}
        - {readOnly: true, recursiveReadOnly: IfPossible}
        - {readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}
        - {recursiveReadOnly: Disabled, mountPropagation: HostToContainer}
      bad:
        - {subPath: a, subPathExpr: b}
        - {subPath: a, subPathExpr: b, recursiveReadOnly: Disabled}
        - {recursiveReadOnly: Enabled}
        - {readOnly: false, recursiveReadOnly: IfPossible}
        - {readOnly: true, recursiveReadOnly: Enabled, mountPropagation: HostToContainer}
        - {readOnly: true, recursiveReadOnly: Enabled, mountPropagation: Bidirectional}
        - {readOnly: true, recursiveReadOnly: zzz}
      name|mountPath: {bad: [""]}
      subPath|subPathExpr: {good: [a/b, ""], bad: [/a, a/..]}
      mountPropagation: {good: [None, HostToContainer], bad: ["", zzz, Bidirectional]}
      recursiveReadOnly: {good: [Disabled], bad: [""]}
    containers.0:
      with: {volumeMounts: [{name: data, mountPath: /data, mountPropagation: Bidirectional}]}
      securityContext.privileged: {good: [true, $X], bad: [false]}

# A TrainJob may make its runtime's container privileged.
- runtime.spec.template.spec.replicatedJobs.0.template.spec.template.spec.containers.0:
    volumeMounts.0: {good: [{name: data, mountPath: /data, mountPropagation: Bidirectional}]}

- pod:
    with:
      containers: [{name: pytorch, image: "train:1", volumeDevices: [{name: disk, devicePath: /dev/a}]}]
      volumes: [{name: disk, persistentVolumeClaim: {claimName: a}}, {name: data, emptyDir: {}}]
    hostUsers: {good: [true, $X], bad: [false]}
    volumes.0: {good: [$X, {persistentVolumeClaim: null, ephemeral: $X}]}
    containers.0:
      good:
        - {volumeMounts: [{name: data, mountPath: /data}]}
        - {volumeMounts: [{name: $X, mountPath: /data}], volumeDevices: [{name: $X, devicePath: /dev/a}]}
      bad: [{volumeMounts: [{name: data, mountPath: /data}, {name: disk, mountPath: /disk}]}]
      volumeDevices.0:
        name: {bad: ["", data]}
        devicePath: {good: [/dev/b], bad: ["", /dev/../a]}
