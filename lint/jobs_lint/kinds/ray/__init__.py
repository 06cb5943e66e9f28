"""KubeRay: RayJob, RayCluster, RayCronJob and RayService."""
