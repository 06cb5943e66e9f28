"""From a container's fields to its first program: the kubelet's work, wrappers and mounted files."""

import pytest

from jobs_lint.launch.values import Note
from tests.lint.launch.pods import config_map, lines, pod_run, runs_in, shown
from tests.support import job

SETTINGS = config_map("settings", {"A": "from map", "B": "b"})


def variable(name, value):
    return {"name": name, "value": value}


def from_source(name, **source):
    return {"name": name, "valueFrom": source}


def variables(**fields):
    environment = pod_run(["run"], **fields).trace.programs[0].environment
    return {name: shown(value) for name, value in environment.variables.items()}, environment.is_open


@pytest.mark.parametrize(
    ("word", "expanded"),
    [
        ("$(A)-$(A)", "1-1"),
        ("'$(A)'", "'1'"),
        ("$$(A)", "$(A)"),
        ("$$$(A)", "$1"),
        ("$(OTHER)", "$(OTHER)"),
        ("$(a b)", "$(a b)"),
        ("$(( $(A) * 8 ))", "$(( $(A) * 8 ))"),
        ("$(A) $( $$", "1 $( $"),
        ("--run={name}", "--run=?"),
    ],
)
def test_kubelet_expands_references(word, expanded):
    assert lines(pod_run(["run"], args=[word], env={"A": "1"})) == [[expanded]]


@pytest.mark.parametrize("word", ["$(OTHER)", "$A", "x${A:-1}"])
def test_what_stays_unexpanded_is_not_known(word):
    (value,) = pod_run(["run", word], env={"A": "1"}).trace.programs[0].arguments
    assert (value.outline, value.text) == (word, None)
    assert value.noted(Note.UNEXPANDED)


def test_variable_sees_only_those_above_it_and_the_last_one_wins():
    env = [variable("A", "$(B)"), variable("B", "1"), variable("C", "$(B)$(A)"), variable("B", "2")]
    assert variables(env=env) == ({"A": "$(B)", "B": "2", "C": "1$(B)"}, False)


def test_injected_variable_comes_last():
    (run,) = runs_in(job("command: [run, $(EARLY), $(PET_NNODES)]\nenv: [{name: EARLY, value: $(PET_NNODES)}]"))
    assert lines(run) == [["$(PET_NNODES)", "1"]]


def test_env_from_comes_first():
    sources = [{"configMapRef": {"name": "settings"}}, {"configMapRef": {"name": "settings"}, "prefix": "X_"}]
    found = variables(envFrom=sources, env={"A": "$(X_A)!"}, objects=[SETTINGS])
    assert found == ({"A": "from map!", "B": "b", "X_A": "from map", "X_B": "b"}, False)


@pytest.mark.parametrize("unseen", [{"configMapRef": {"name": "other"}}, {"secretRef": {"name": "settings"}}])
def test_unseen_source_may_replace_what_is_before_it(unseen):
    sources = [{"configMapRef": {"name": "settings"}}, unseen]
    assert variables(envFrom=sources, env={"C": "1"}, objects=[SETTINGS]) == ({"C": "1"}, True)


def test_variable_of_unknown_name_may_replace_those_above_it():
    assert variables(env={"A": "1", "{{ name }}": "2", "B": "3"}) == ({"B": "3"}, True)


def test_values_from_elsewhere():
    env = [
        from_source("KEY", configMapKeyRef={"name": "settings", "key": "A"}),
        from_source("NO_KEY", configMapKeyRef={"name": "settings", "key": "Z"}),
        from_source("NO_MAP", configMapKeyRef={"name": "other", "key": "A"}),
        from_source("IP", fieldRef={"fieldPath": "status.podIP"}),
    ]
    found = pod_run(["run"], env=env, objects=[SETTINGS]).trace.programs[0].environment.variables
    assert [value.text for value in found.values()] == ["from map", None, None, None]
    assert [name for name, value in found.items() if value.noted(Note.OWN_ADDRESS)] == ["IP"]


def test_first_second_and_last_pod_each_have_their_index():
    path = "metadata.annotations['batch.kubernetes.io/job-completion-index']"
    spec = {"completionMode": "Indexed", "completions": 8, "parallelism": 8}
    run = pod_run(["run", "$(INDEX)"], env=[from_source("INDEX", fieldRef={"fieldPath": path})], spec=spec)
    assert [lines(one) for one in (run, *run.in_other_pods())] == [[["0"]], [["1"]], [["7"]]]


@pytest.mark.parametrize(
    ("container", "obstacle"),
    [
        ("args: [run]", "the image's entrypoint decides what runs"),
        ("command: {{ command }}", "a template, a patch or a runtime decides the command"),
        ("command: [bash, train.sh]", "it runs a script that the repository does not show"),
        ("command: [bash, -c, '{{ script }}']", "it runs a script that the repository does not show"),
        ("command: [bash, -c, 'if true; then']", "a part of the script cannot be parsed"),
        ("command: [bash]", ""),
    ],
)
def test_obstacle_is_named(container, obstacle):
    assert runs_in(job(container))[0].trace.obstacle == obstacle


@pytest.mark.parametrize(
    "wrapper",
    [
        *("env A=1 B=2", "/usr/bin/nohup", "tini -g --", "timeout -s KILL --foreground 2h", "stdbuf -oL -eL"),
        *("numactl -N 0 --membind=0", "uv run --no-sync", "conda run -n train", "time env A=1 poetry run"),
    ],
)
def test_wrapper_is_taken_off(wrapper):
    assert lines(pod_run([*wrapper.split(), "run", "x"])) == [["x"]]


@pytest.mark.parametrize("line", ["env -i run", "env A=1", "uv", "uv pip install run", "timeout 5", "conda run -n"])
def test_wrapper_that_is_not_understood_stays(line):
    (program,) = pod_run(line.split()).trace.programs
    assert ([word.text for word in program.words], program.environment.variables) == (line.split(), {})


@pytest.mark.parametrize(
    ("options", "status"),
    [("-c", 0), ("-lc", 0), ("-ec", 1), ("-e -c --", 1), ("--login -o errexit -c", 1), ("-e +e -c", 0)],
)
def test_options_of_a_shell(options, status):
    run = pod_run(["/bin/bash", *options.split(), 'run "$@"; false; true', "zero", "one"])
    assert (lines(run), run.trace.status.code) == ([["one"]], status)


@pytest.mark.parametrize(
    ("first_line", "ran"),
    [
        ("#!/bin/bash", [["x"], ["after"]]),
        ("#! /usr/bin/env sh", [["x"], ["after"]]),
        ("#!/bin/sh -e", [["x"]]),
        ("#!/usr/bin/env python3", []),
        ("# no interpreter", []),
    ],
)
def test_first_line_of_a_mounted_file_names_its_shell(first_line, ran):
    assert lines(pod_run(["/scripts/a", "x"], files={"a": f"{first_line}\nrun $1\nfalse\nrun after\n"})) == ran


@pytest.mark.parametrize(
    ("script", "fields", "is_found"),
    [
        ("sh /scripts/../scripts/a.sh", {}, True),
        ("sh a.sh", {"workingDir": "/scripts"}, True),
        ("cd /; cd scripts; . ./a.sh", {}, True),
        ("sh a.sh", {}, False),
        ("cd /scripts; cd -; sh a.sh", {}, False),
        ("cd /scripts; for x in a; do cd $x; done; sh a.sh", {}, False),
        ("sh /scripts2/a.sh", {}, False),
        ("sh /scripts", {}, False),
        ("sh /b", {"volumeMounts": [{"name": "files", "mountPath": "/b", "subPath": "a.sh"}]}, True),
        ("sh /b/a.sh", {"volumeMounts": [{"name": "files", "mountPath": "/b", "subPathExpr": "$(A)"}]}, False),
        ("sh /scripts/in/b", {"volume": {"items": [{"key": "a.sh", "path": "in/b"}]}}, True),
        ("sh /scripts/in", {"volume": {"items": [{"key": "a.sh", "path": "in/b"}]}}, False),
        ("sh /scripts/a.sh", {"volume": {"name": "unseen"}}, False),
    ],
)
def test_mounted_script_is_found_by_its_path(script, fields, is_found):
    run = pod_run(["sh", "-c", script], files={"a.sh": "run\n"}, **fields)
    assert (len(lines(run)), len(run.trace.files)) == (is_found, is_found)


@pytest.mark.parametrize(
    ("volume", "exists", "is_executable"),
    [
        ({}, True, False),
        ({"defaultMode": 0o755}, True, True),
        ({"defaultMode": 0o755, "items": [{"key": "a", "path": "a", "mode": 0o400}]}, True, False),
        ({"items": [{"key": "a", "path": "b"}]}, False, None),
        ({"items": [{"key": "b", "path": "a"}], "optional": True}, False, None),
    ],
)
def test_mounted_file_has_its_mode(volume, exists, is_executable):
    (use,) = pod_run(["/scripts/a"], files={"a": "text"}, volume=volume).trace.files
    assert (use.file.exists, use.file.is_executable) == (exists, is_executable)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("a: 1\nb: 'x'\nc: [2]\nd: {name}\n", {"a": "1", "b": "x", "d": "?"}),
        ('{"a": "auto"}', {"a": "auto"}),
        ("a: [", None),
        ("a: 1\n{% if b %}\nb: 2\n{% endif %}\n", None),
    ],
)
def test_settings_in_a_mounted_file(text, settings):
    found = pod_run(["/scripts/a"], files={"a": text}).trace.files[0].file.settings()
    assert (found and {name: shown(value) for name, value in found.items()}) == settings
