import textwrap

from tests.rules.cases import alarms, given, report
from tests.support import BAD_JOB, check, described, job

COMPONENT = "name: train\nimplementation:\n  container: {image: example.com/train:1.0}\n"


def test_invalid_yaml(pin):
    rule = "invalid-yaml"
    cases = report(
        rule,
        unclosed_list=job("args: [a"),
        second_document_for_kfp_1=given(f"{COMPONENT}---\nname: more\n", components="kfp1"),
    )
    pin("yaml/invalid", cases)
    in_a_string = "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n" + textwrap.indent(COMPONENT, "    ") + "  b: c\n"
    assert not alarms(
        rule,
        one_document=given(COMPONENT, components="kfp1"),
        second_document_for_kfp_2=given(f"{COMPONENT}---\nname: more\n", components="kfp2"),
        in_a_string=given(in_a_string, components="kfp1"),
    )


def test_keys_that_replace_each_other(pin):
    def labelled(*lines):
        return job().replace(
            "metadata:\n",
            "metadata:\n  annotations: &base {a: b}\n  labels:\n" + "".join(f"    {line}\n" for line in lines),
        )

    twice, below, above = labelled("a: b", "a: c"), labelled("a: c", "<<: *base"), labelled("<<: *base", "a: c")
    pin("yaml/duplicate-key", report("duplicate-key", twice=twice))
    pin("yaml/merge", report("merge-overrides-key", merge_below=below))
    assert not alarms("duplicate-key", merge_below=below, merge_above=above)
    assert not alarms("merge-overrides-key", twice=twice, merge_above=above, same_value=labelled("a: b", "<<: *base"))


def test_unused_suppression(pin):
    comments = ["ignore", "ignore[]", "ignore[wrong-type]", "ignore[wrong-typ]", "ignore[zzz]"]
    findings = {comment: check(job(f"tty: true  # jobs-lint: {comment}")).findings for comment in comments}
    assert [[one.rule for one in found] for found in findings.values()] == [["unused-suppression"]] * len(comments)
    pin("yaml/unused-suppression", "\n".join(f"# {comment}\n{described(one)}" for comment, (one,) in findings.items()))
    assert check(BAD_JOB.replace("always", "always  # jobs-lint: ignore[invalid-pod-value]")).findings == []
