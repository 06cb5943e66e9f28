"""The fixtures as plain data, and random damage to them."""

from copy import deepcopy

from jobs_lint.syntax.documents import read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from tests.support import RULE_FIXTURES

PLAIN_FIXTURES = [
    [read(extent).root.data() for extent in split(Source("", fixture.text))]
    for fixture in RULE_FIXTURES
    if fixture.rule != "invalid-yaml" and "{{" not in fixture.text
]
ODD_VALUES = [None, "", "x", "$X", "1", "1e999", -1, 0, 2, 2**70, 0.5, True, [], [None], [[]], ["x"], {}, {"name": "x"}]


def slots(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from slots(data[key])


def mutate(data, random, values=ODD_VALUES):
    data = deepcopy(data)
    for _ in range(random.randint(1, 3)):
        if not (places := list(slots(data))):
            break
        holder, key = random.choice(places)
        other, other_key = random.choice(places)
        action = random.randrange(6)
        if action == 0:
            del holder[key]
        elif action == 1 and isinstance(key, str):
            holder[random.choice([f"{key}s", key.lower(), str(other_key)])] = holder.pop(key)
        elif action == 2:
            holder[key] = deepcopy(other[other_key])
        else:
            holder[key] = deepcopy(random.choice(values))
    return data
