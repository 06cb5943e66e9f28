name: jobs-lint
description: Check Kubeflow training jobs and pipeline definitions.
inputs:
  paths:
    description: Files and folders to check, one a line.
    default: .
  args:
    description: More flags, separated by spaces, such as `--target training-operator=1.8`.
    default: ""
  since:
    description: Report only findings that this git revision lacks, such as `origin/main`. Check out the full history.
    default: ""
  sarif-file:
    description: Write SARIF to this file instead of making annotations.
    default: ""
outputs:
  exit-code:
    description: 0 if clean, 1 on findings, 2 if something could not be checked.
    value: ${{ steps.lint.outputs.exit-code }}
runs:
  using: composite
  steps:
    - name: Install jobs-lint
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/jobs-lint"
        "$RUNNER_TEMP/jobs-lint/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Run jobs-lint
      id: lint
      shell: bash
      env:
        LINT_PATHS: ${{ inputs.paths }}
        LINT_ARGS: ${{ inputs.args }}
        LINT_SINCE: ${{ inputs.since }}
        LINT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        flags=(--format github)
        if [ -n "$LINT_SARIF_FILE" ]; then flags=(--format sarif --output "$LINT_SARIF_FILE"); fi
        if [ -n "$LINT_SINCE" ]; then flags+=("--since=$LINT_SINCE"); fi
        set -f
        for flag in $LINT_ARGS; do flags+=("$flag"); done
        flags+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then flags+=("$path"); fi
        done <<< "$LINT_PATHS"
        code=0
        "$RUNNER_TEMP/jobs-lint/bin/jobs-lint" "${flags[@]}" || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
