- id: jobs-lint
  name: jobs-lint
  description: Check Kubeflow training jobs and pipeline definitions.
  entry: jobs-lint --force-exclude
  language: python
  files: &manifests (?i)\.(ya?ml|json|ya?ml-template|template|tpl|tftpl|tmpl|gotmpl|j2|jinja2?)$
  require_serial: true # jobs-lint starts its own processes when there is enough to do

- id: jobs-lint-fix
  name: jobs-lint (fix)
  description: Check Kubeflow training jobs and pipeline definitions, and apply the safe fixes.
  entry: jobs-lint --force-exclude --fix
  language: python
  files: *manifests
  require_serial: true

- id: jobs-lint-since
  name: jobs-lint (since HEAD)
  description: Report the findings that this commit adds, in any file of the repository.
  entry: jobs-lint --since HEAD --tracked-only
  language: python
  always_run: true # a commit that only deletes has no files to pass
  pass_filenames: false
