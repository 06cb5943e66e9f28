apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
	name: tabs
