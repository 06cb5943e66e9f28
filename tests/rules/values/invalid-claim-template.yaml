- jobset.spec:
    with:
      replicatedJobs:
        - name: node
          template: {spec: {template: {spec: {containers: [{name: main, volumeMounts: [{name: $X, mountPath: /a}]}]}}}}
    volumeClaimPolicies.0.templates.0:
      with: {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      metadata|spec: {good: [$X], bad: [null]}
      metadata:
        name: {good: [a-1, $X], bad: [null, "", a.b, A]}
        labels: {good: [{a: b}], bad: [{a: b c}]}
        annotations: {good: [{a: b c}], bad: [{a b: c}]}
      spec:
        resources.requests.storage: {good: [1, $X], bad: [null, 0]}
        accessModes: {good: [[ReadWriteOncePod]], bad: [null, [zzz], [ReadWriteOnce, ReadWriteOncePod]]}
        volumeMode: {good: [Block], bad: [block]}
        storageClassName|volumeAttributesClassName: {good: [a.b, ""], bad: [A]}
        dataSource: {good: [{apiGroup: A, kind: Snapshot, name: ""}]}
        dataSourceRef:
          with: {apiGroup: example.com, kind: Snapshot, name: a}
          name|kind: {bad: [""]}
          apiGroup: {good: [a.b], bad: [null, A]}
        selector:
          matchLabels: {good: [{a: b}], bad: [{a: b c}]}
          matchExpressions.0:
            with: {key: tier, operator: In, values: [a]}
            bad: [{values: []}]
            key: {good: [a], bad: [a b]}
            operator: {bad: [zzz, Exists]}
            values.0: {bad: [a b]}
