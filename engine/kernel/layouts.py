"""Where machine code finds the parts of an object, in CPython 3.11 to 3.14 with the GIL, and in numpy 2."""

TYPE = object.__basicsize__ - 8  # where any object has its class; its first word counts the references to it
FLOAT_VALUE = SIZE = object.__basicsize__  # the second is the length of a list, a tuple, a dict or a string
SET_SIZE = SIZE + 8
TEXT_HASH = LIST_ITEMS = SIZE + 8  # a list has a pointer to its items
TUPLE_ITEMS = tuple.__basicsize__  # and a tuple has them within it
METHOD_FUNCTION, METHOD_SELF, BUILTIN_SELF = SIZE, SIZE + 8, SIZE + 8
HASH, GETATTRO, SETATTRO, FLAGS, DESCR_GET, DESCR_SET = 120, 144, 152, 168, 272, 280  # in a class
HEAP_TYPE, INT_SUBCLASS, TUPLE_SUBCLASS, TYPE_SUBCLASS = 1 << 9, 1 << 24, 1 << 26, 1 << 31  # among its flags
ARRAY_DATA, ARRAY_AXES, ARRAY_SHAPE, ARRAY_STRIDES, ARRAY_BASE, ARRAY_DTYPE, ARRAY_FLAGS = range(16, 72, 8)
DTYPE_KIND, DTYPE_BYTE_ORDER, DTYPE_SIZE = 24, 26, 40
CONTIGUOUS, WRITEABLE = 0x1, 0x400  # among an array's flags
EQUAL = 2  # for PyObject_RichCompare
