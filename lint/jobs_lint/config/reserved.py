"""The names that a policy cannot take: those of the first release's groups and rules.

Never add to this. A team may already have a policy with the name of any later rule or group, and it must go on working.
"""

_GROUPS_WITH_THEIR_RULES = """
yaml duplicate-key invalid-yaml merge-overrides-key unused-suppression
schema invalid-metadata invalid-value missing-field removed-api-version unknown-field unknown-kind wrong-type
admission conflicting-fields invalid-job-name invalid-replica-count invalid-run-policy invalid-runtime
    missing-default-container missing-image missing-replica reserved-env runtime-mismatch unknown-replica-type
pod duplicate-name generated-name-too-long invalid-env invalid-pod-value invalid-port invalid-probe
    invalid-resources invalid-scheduling invalid-security-context invalid-volume undefined-volume
elastic broken-rendezvous deprecated-field elastic-bounds master-in-elastic-job missing-master-reference
labels deprecated-label misplaced-label overwritten-label unmatchable-selector
autoscaling hpa-bounds-mismatch hpa-conflict hpa-invalid-spec hpa-missing-request hpa-selector-mismatch
    hpa-target-mismatch
launch idle-gpus invalid-process-count launcher-flag-conflict missing-shared-memory mpi-slots-exceeded no-rendezvous
    nproc-without-launcher overridden-env processes-exceed-gpus suspicious-quantity
lifecycle gang-never-schedules ignored-restart-policy ineffective-backoff-limit invalid-clean-pod-policy
    invalid-deadline never-completes sidecar-blocks-completion
trainer missing-ancestor-label runtime-not-found trainer-overrides-worker
katib katib-condition-mismatch katib-container-mismatch
flyte flyte-ignored-field flyte-invalid-task
pipelines dangling-flag dropped-task-option duplicate-port forwarded-optional-input ignored-resource-field
    ineffective-annotation invalid-duration missing-argument task-cycle type-mismatch unknown-argument
    unknown-reference unpinned-component unsupported-by-runtime unwritten-output
policy cuda-image-without-gpu disallowed-registry legacy-training-api missing-required-label missing-resource-limits
    missing-sidecar-opt-out mutable-image-tag plaintext-secret privileged-container small-shared-memory
    too-many-gpus unbounded-retries
"""
RESERVED_NAMES = frozenset(("all", "custom", *_GROUPS_WITH_THEIR_RULES.split()))
