import pytest

from jobs_lint.reports import FORMATS
from tests.support import job

SECRET = "90417356"
TOKEN = "hf_" + SECRET * 5


@pytest.mark.parametrize(
    "lines",
    [
        f"env: [{{name: DB_PASSWORD, value: {SECRET}}}]",
        f"env: [{{value: s{SECRET}, name: API_KEY}}, {{name: A, value: 1}}]",
        f"env:\n  - name: A\n    value: 1\n  - name: HF_TOKEN\n    value: |\n      s{SECRET}",
        f"env:\n  - name: HF_TOKEN\n    valu: s{SECRET}",
        f"env: {{name: HF_TOKEN, value: s{SECRET}}}",
        f"env:\n  - name: HF_TOKEN\n     value: s{SECRET}",
        f"env: [{{name: A_TOKEN, value: a}}, {{name: A_TOKEN, value: s{SECRET}}}]",
        f"args: [--api-key, {SECRET}]",
        f"args: [1, 'git clone https://me:s{SECRET}@example.com/a', --password=s{SECRET}]",
        f"imagePullPolicy: {TOKEN}",
        f"env: [{{name: A_TOKEN, valueFrom: s{SECRET}}}]",
        f"command: huggingface-cli login --token s{SECRET}",
        f'command: "export HF_TOKEN=\\"s{SECRET}\\""',
        f"command: git clone https://s{SECRET}@example.com/a",
        f"env: [{{Name: DB_PASS, Value: s{SECRET}}}]",
        f"env:\n  - name: WANDB_KEY\n  - value: s{SECRET}",
        f"env: [{{name: A_TOKEN, value: [s{SECRET}]}}]",
        f'env: [{{name: A_TOKEN, "value:s{SECRET}"}}]',
        f"env: [{{name: A_TOKEN=s{SECRET}}}]",
        f"env: [{{name: A_TOKEN, value: *s{SECRET}}}]",
        f"args:\n  - --password\n  - s{SECRET}  # jobs-lint: ignore[wrong-type]",
        f"command: wandb login s{SECRET}",
    ],
)
@pytest.mark.parametrize("select", ["all", "schema,yaml,pod"])
def test_secret_is_in_no_output(lines, select, write, run):
    write("job.yaml", job(lines))
    assert run("--select", select).code == 1
    for flags in (*(("--format", name) for name in FORMATS), ("--diff",)):
        assert SECRET not in "".join(run("--select", select, *flags)[1:])
