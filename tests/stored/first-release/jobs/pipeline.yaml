pipeline_info: {name: flow}
schema_version: 2.1.0
deployment_spec: {executors: {}}
root:
  dag:
    tasks:
      fit:
        component_ref: {name: comp-fit}
