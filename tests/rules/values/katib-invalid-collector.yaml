- experiment.spec.metricsCollectorSpec.collector:
    good: [{kind: Custom, customCollector: {name: own, image: "own:1"}}]
    bad: [{kind: Custom}]
    kind: {good: [StdOut, File, TensorFlowEvent, PrometheusMetric, Push, $X], bad: ["", None, Stdout]}
- experiment.spec.metricsCollectorSpec:
    with: {collector: {kind: File}}
    source.fileSystemPath:
      path: {good: [/out/a, ""], bad: [out/a]}
      kind: {good: [File, ""], bad: [Directory]}
      format: {good: [TEXT, JSON, ""], bad: [json]}
- experiment.spec.metricsCollectorSpec:
    with: {collector: {kind: TensorFlowEvent}}
    source.fileSystemPath:
      path: {good: [/out, ""], bad: [out]}
      kind: {good: [Directory, ""], bad: [File]}
      format: {good: [""], bad: [TEXT]}
- experiment.spec.metricsCollectorSpec:
    with: {collector: {kind: PrometheusMetric}}
    source.httpGet:
      path: {good: [/metrics, ""], bad: [metrics]}
      port: {good: [0, 1, "8080"], bad: [-1, http, ""]}
- experiment.spec.metricsCollectorSpec:
    with:
      collector: {kind: Custom, customCollector: {name: own, image: "own:1"}}
      source: {fileSystemPath: {path: /out, kind: Directory}}
    source.fileSystemPath:
      path: {good: [/out], bad: [null, out]}
      kind: {good: [File, Directory], bad: [null, Folder]}
