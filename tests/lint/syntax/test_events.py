from ruamel.yaml.cyaml import CParser

from jobs_lint.syntax.events import flatten_constructors


def test_flat_constructors_set_every_attribute_of_the_installed_ruamel():
    flatten_constructors()
    for event in iter(CParser("a: &b !!str c\nd: [e]").get_event, None):
        slots = [cls.__dict__.get("__slots__", ()) for cls in type(event).__mro__]
        assert [name for names in slots for name in names if not hasattr(event, name)] == []
