- mpijob.spec:
    slotsPerWorker: {good: [0], bad: [-1]}
    runPolicy:
      cleanPodPolicy: {good: [None, Running, All], bad: ["", zzz]}
      ttlSecondsAfterFinished|activeDeadlineSeconds|backoffLimit: {good: [0], bad: [-1]}
      managedBy: {good: [kubeflow.org/mpi-operator, kueue.x-k8s.io/multikueue], bad: ["", zzz]}
