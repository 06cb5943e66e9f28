"""What KubeRay's controllers refuse. The API server stores such an object, and nothing then runs."""
