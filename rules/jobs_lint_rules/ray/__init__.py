"""Ray jobs, clusters and services that KubeRay accepts, and that then go wrong."""
