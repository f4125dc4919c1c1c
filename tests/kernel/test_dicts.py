"""A name is found in a dict by its layout just as CPython finds it."""

import random

from engine.kernel import kernel
from engine.kernel.dicts import item_by_name


@kernel(lean=True)
def address_of_item(table, name):
    return item_by_name(table, name)


class Plain:
    pass


class Loose(str):
    pass


def assert_alike(table, names):
    for name in names:
        for spelt in (name, "".join(list(name))):  # the second is another object, which has yet to be hashed
            for _ in range(2):
                assert address_of_item(id(table), id(spelt)) == (id(table[name]) if name in table else 0)
                hash(spelt)


def test_in_dicts_of_every_size_as_keys_come_and_go():
    rng = random.Random(0)
    names = [f"name {n}" for n in range(300)]
    for most in (0, 1, 5, 6, 20, 85, 86, 200):
        table = {}
        for _ in range(4):
            table.update({name: object() for name in rng.sample(names, most - len(table))})
            assert_alike(table, names)
            for name in rng.sample(list(table), len(table) // 2):
                del table[name]
            assert_alike(table, names)


def test_beside_keys_of_other_classes_and_in_the_dict_of_an_instance():
    first, second = Plain(), Plain()
    first.left, first.right, second.right = 1.0, 2.0, 3.0
    for table in ({1: 1.0, "left": 2.0}, {Loose("left"): 1.0}, vars(first), vars(second)):
        assert_alike(table, ["left", "right", "up"])
