"""`--render`: checks what helm and kustomize print, and traces each finding back to the line to edit."""
