policies:
  - name: references
    message: a batch Job needs a deadline
    help: set `activeDeadlineSeconds`
    match: {kinds: [Job]}
    schema:
      properties:
        spec: {required: [activeDeadlineSeconds]}
  - name: no-host-network
    severity: error
    message: pods may not use the host's network
    match: {each: pod}
    schema:
      $defs:
        never: {const: false}
      properties:
        spec:
          properties:
            hostNetwork: {$ref: "#/$defs/never"}
  - name: named-workdir
    message: containers must set a working folder
    match: {kinds: [PyTorchJob, CronJob], each: container}
    schema: {required: [workingDir]}
