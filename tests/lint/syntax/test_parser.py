import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.documents import OpaqueTemplate, read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.scalars import KUBECTL, PYYAML, Timestamp
from jobs_lint.syntax.source import Source


def root(text, dialect=KUBECTL):
    return read(next(split(Source("", text))), dialect).root


@pytest.mark.parametrize(
    ("text", "kubectl", "pyyaml"),
    [
        ("yes", True, True),
        ("n", False, "n"),
        ("yEs", "yEs", "yEs"),
        ("0755", 493, 493),
        ("0o17", 15, "0o17"),
        ("08", 8, "08"),
        ("1:30", "1:30", 90),
        ("3e-4", 0.0003, "3e-4"),
        ("2.0", 2, 2.0),
        ("1_000", 1000, 1000),
        ("0x1F", 31, 31),
        ("2024-01-01", "2024-01-01", Timestamp("2024-01-01")),
        ("~", None, None),
        ("'no'", "no", "no"),
        ("!!str 12", "12", "12"),
    ],
)
def test_scalar(text, kubectl, pyyaml):
    for dialect, expected in ((KUBECTL, kubectl), (PYYAML, pyyaml)):
        assert repr(root(f"key: {text}", dialect)["key"].value) == repr(expected)


def test_kubectl_resolves_keys():
    assert root("on: 1\n'off': 2").data() == {"true": 1, "off": 2}


def test_merge_order():
    text = "a: &a {x: 1, w: 1}\nb: &b {x: 2, z: 2}\nc: {w: 0, <<: [*a, *b], z: 3}"
    assert root(text)["c"].data() == {"w": 1, "x": 1, "z": 3}
    assert root(text, PYYAML)["c"].data() == {"w": 0, "x": 1, "z": 3}


def test_what_only_the_old_c_parser_refuses():
    assert root("a: {image: busybox:1.36}")["a"].data() == {"image": "busybox:1.36"}
    assert root('{\n\t"a": "\\ud83d\\ude00", "b": 1}')["b"].value == 1


def test_lines_break_only_at_line_ends():
    node = root('a: "x\u2028y\x85z"\nb: 1')["b"]
    assert node.source.position(node.start) == (2, 4)


def test_lookups_are_total():
    node = root("a:\n  b: text\n  c:\n")
    assert node.get("a", "x", "y").absent
    assert node.get("a", "c", "y").absent
    assert node.get("a", "b", "y").unknown
    assert node.get("a", "x", "y").span == node["a"].key.span


@pytest.mark.parametrize("text", ["a: &a [*a]", "a: *b", "a: {<<: 1}", "~: 1", "a: \x07"])
def test_refused(text):
    with pytest.raises(BadYaml):
        root(text)


DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text("aé😀 :#-\"'\n\t\\", max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text("abé ", max_size=4), inner, max_size=4),
)


@given(DATA, st.sampled_from([None, 2, "\t"]))
def test_json_reads_back_with_exact_positions(data, indent):
    text = json.dumps([data], indent=indent, ensure_ascii=False)
    tree = root(text)
    assert tree.data() == [data]
    for node in tree.walk():
        assert json.loads(text[node.start : node.end]) == node.data()


PIECES = ["a", ": ", "\n", "  ", "- ", "&a ", "*a", "<<", "[", "]", "{", "}", ",", '"', "'", "|", "#", "---", "é", "\t"]
PIECES += ["{{ x }}", "{{- if a }}", "{{ else }}", "{{ end }}", "{% for a %}", "${A}", "{{ y | nindent 2 }}", "\r\n"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_a_tree_or_a_named_failure(text):
    for extent in split(Source("", text)):
        try:
            nodes = list(read(extent).root.walk())
        except BadYaml as error:
            assert extent.start <= error.offset <= extent.end
        except (OpaqueTemplate, Unreadable) as error:
            assert str(error)
        else:
            assert all(extent.start <= node.start <= extent.end for node in nodes)
