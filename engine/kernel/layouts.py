"""Where machine code finds the parts of an object, in CPython 3.11 to 3.14 with the GIL, and in numpy 2."""

TYPE = object.__basicsize__ - 8  # where any object has its class; its first word counts the references to it
FLOAT_VALUE = SIZE = object.__basicsize__  # the second is the length of a list, a tuple, a dict or a string
SET_SIZE, SET_MASK, SET_TABLE = SIZE + 8, SIZE + 16, SIZE + 24
PARTIAL_FUNCTION = SIZE
SMALL_WHOLES = 257  # how many ints from 0 up CPython keeps side by side
SMALL_WHOLE = 32  # the bytes of each
TEXT_HASH = LIST_ITEMS = SIZE + 8  # a list has a pointer to its items
TUPLE_ITEMS = tuple.__basicsize__  # and a tuple has them within it
METHOD_FUNCTION, METHOD_SELF, BUILTIN_SELF = SIZE, SIZE + 8, SIZE + 8
HASH, GETATTRO, SETATTRO, FLAGS, ITER_NEXT, DESCR_GET, DESCR_SET = 120, 144, 152, 168, 224, 272, 280  # in a class
BASIC_SIZE, VERSION_TAG = 32, 384  # likewise. The second is 0, or is new whenever the class or a base has changed.
MANAGED_DICT, INLINE_VALUES = 1 << 4, 1 << 2  # among its flags; the second is from 3.13 on
HEAP_TYPE, INT_SUBCLASS, TUPLE_SUBCLASS, TYPE_SUBCLASS = 1 << 9, 1 << 24, 1 << 26, 1 << 31  # among its flags
ARRAY_DATA, ARRAY_AXES, ARRAY_SHAPE, ARRAY_STRIDES, ARRAY_BASE, ARRAY_DTYPE, ARRAY_FLAGS = range(16, 72, 8)
DTYPE_KIND, DTYPE_BYTE_ORDER, DTYPE_SIZE = 24, 26, 40
CONTIGUOUS, WRITEABLE = 0x1, 0x400  # among an array's flags
EQUAL = 2  # for PyObject_RichCompare
DICT_KEYS, DICT_VALUES = SIZE + 16, SIZE + 24  # the second is 0 unless the keys are shared by a class's instances
KEYS_LOG_SIZE, KEYS_ARE_TEXT, KEYS_INDICES = 8, 10, 32  # in a dict's keys; the entries follow the indices
OWN_DICT, OWN_VALUES = -24, -32  # before an instance of a class that has MANAGED_DICT; the second only in 3.11
DESCRIPTOR_CLASS, DESCRIPTOR_MEMBER = SIZE, SIZE + 24  # in the descriptor of a slot
MEMBER_KIND, MEMBER_OFFSET, HOLDS_AN_OBJECT = 8, 16, 16  # in that member; the last is the kind that `__slots__` makes
TUPLE_FIELD_INDEX = SIZE  # in the descriptor of a named tuple's field
