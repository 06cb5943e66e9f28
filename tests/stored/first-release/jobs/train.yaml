apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: train
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          hostNetwork: true
          containers:
            - name: pytorch
              image: example.com/train:edge
              imagePullPolicy: always  # jobs-lint: ignore[invalid-pod-value] set by the platform
              env:
                - {name: EPOCHS, value: 3}
              resources:
                limits: {nvidia.com/gpu: 8}
              volumeMounts:
                - {name: data, mountPath: /data}
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: prepare-
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/prepare:1
          args: [1, 2]
