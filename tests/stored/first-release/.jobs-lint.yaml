target:
  training-operator: "1.8"
  kubernetes: "1.30"
select: [yaml, schema, admission, pod, labels, launch, pipelines, custom]
extend-select: [too-many-gpus, mutable-image-tag]
ignore: [missing-shared-memory]
severity:
  mutable-image-tag: error
  custom: warning
settings:
  too-many-gpus: {per-job: 4}
  mutable-image-tag: {tags: [edge]}
exclude: [vendored]
fail-on: error
baseline: baseline.json
policies: [policies.yaml]
overrides:
  - paths: [legacy/]
    target: {training-operator: "1.5"}
    ignore: [too-many-gpus]
    reason: runs on the old cluster
