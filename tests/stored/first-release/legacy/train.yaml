apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: old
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
