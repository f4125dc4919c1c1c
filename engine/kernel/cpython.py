"""CPython's own functions, for kernels. An object is passed as its address."""

from typing import Any

from engine.kernel import layouts
from engine.kernel.kernels import kernel
from engine.kernel.layouts import LIST_ITEMS, TUPLE_ITEMS, TYPE
from engine.kernel.memory import read_int, read_word, write_int


class CFunction:
    """`letters` give its result and then its parameters: w for a word or an address, i for an int, d and v."""

    def __init__(self, name: str, letters: str) -> None:
        self._name = name
        self._letters = letters

    def __call__(self, *arguments: Any) -> Any:
        raise RuntimeError(f"{self._name} is for machine code alone")

    @property
    def _numba_type_(self) -> Any:
        from engine.kernel import compiler

        return compiler.type_of_c_function(self._name, self._letters)


_Py_DecRef = CFunction("Py_DecRef", "vw")
PyErr_Occurred = CFunction("PyErr_Occurred", "w")
PyErr_Clear = CFunction("PyErr_Clear", "v")
PyErr_ExceptionMatches = CFunction("PyErr_ExceptionMatches", "iw")
PyErr_SetInterrupt = CFunction("PyErr_SetInterrupt", "v")
PyErr_Fetch = CFunction("PyErr_Fetch", "vwww")
PyErr_Restore = CFunction("PyErr_Restore", "vwww")
PyType_IsSubtype = CFunction("PyType_IsSubtype", "iww")
PyObject_GetAttr = CFunction("PyObject_GetAttr", "www")
PyObject_GetAttrString = CFunction("PyObject_GetAttrString", "www")
PyDict_Clear = CFunction("PyDict_Clear", "vw")
PyMethod_New = CFunction("PyMethod_New", "www")
PyObject_SetAttr = CFunction("PyObject_SetAttr", "iwww")
PyObject_GenericSetAttr = CFunction("PyObject_GenericSetAttr", "iwww")
PyObject_GetItem = CFunction("PyObject_GetItem", "www")
PyObject_SetItem = CFunction("PyObject_SetItem", "iwww")
PyObject_DelItem = CFunction("PyObject_DelItem", "iww")
PyObject_Size = CFunction("PyObject_Size", "ww")
PyObject_IsTrue = CFunction("PyObject_IsTrue", "iw")
PyObject_RichCompare = CFunction("PyObject_RichCompare", "wwwi")
PyObject_GetIter = CFunction("PyObject_GetIter", "ww")
PyObject_Format = CFunction("PyObject_Format", "www")
PyObject_Vectorcall = CFunction("PyObject_Vectorcall", "wwwww")
PyObject_VectorcallMethod = CFunction("PyObject_VectorcallMethod", "wwwww")
PyObject_Call = CFunction("PyObject_Call", "wwww")
PyIter_Check = CFunction("PyIter_Check", "iw")
PyIter_Next = CFunction("PyIter_Next", "ww")
PySequence_Contains = CFunction("PySequence_Contains", "iww")
PyBool_FromLong = CFunction("PyBool_FromLong", "wi")
PyFloat_AsDouble = CFunction("PyFloat_AsDouble", "dw")
PyFloat_FromDouble = CFunction("PyFloat_FromDouble", "wd")
PyLong_FromLongLong = CFunction("PyLong_FromLongLong", "ww")
PyLong_FromUnsignedLongLong = CFunction("PyLong_FromUnsignedLongLong", "ww")
PyLong_AsLongLongAndOverflow = CFunction("PyLong_AsLongLongAndOverflow", "www")
PyLong_AsUnsignedLongLong = CFunction("PyLong_AsUnsignedLongLong", "ww")
PyUnicode_Compare = CFunction("PyUnicode_Compare", "iww")
PyUnicode_Join = CFunction("PyUnicode_Join", "www")
PyTuple_New = CFunction("PyTuple_New", "ww")
PyList_New = CFunction("PyList_New", "ww")
PyList_Append = CFunction("PyList_Append", "iww")
PyList_Insert = CFunction("PyList_Insert", "iwww")
PyList_SetSlice = CFunction("PyList_SetSlice", "iwwww")
PyList_GetSlice = CFunction("PyList_GetSlice", "wwww")
PyList_SetItem = CFunction("PyList_SetItem", "iwww")
PyDict_New = CFunction("PyDict_New", "w")
PyDict_Copy = CFunction("PyDict_Copy", "ww")
PyDict_Next = CFunction("PyDict_Next", "iwwww")
PyObject_GenericGetDict = CFunction("PyObject_GenericGetDict", "www")
PyDict_Update = CFunction("PyDict_Update", "iww")
PyDict_GetItemWithError = CFunction("PyDict_GetItemWithError", "www")
PyDict_SetItem = CFunction("PyDict_SetItem", "iwww")
PyDict_DelItem = CFunction("PyDict_DelItem", "iww")
PyDict_Keys = CFunction("PyDict_Keys", "ww")
PyByteArray_Resize = CFunction("PyByteArray_Resize", "iww")
PyByteArray_AsString = CFunction("PyByteArray_AsString", "ww")
PySequence_List = CFunction("PySequence_List", "ww")
PySet_Clear = CFunction("PySet_Clear", "iw")
PySet_Pop = CFunction("PySet_Pop", "ww")
PySet_Contains = CFunction("PySet_Contains", "iww")
PySet_Add = CFunction("PySet_Add", "iww")
PySet_Discard = CFunction("PySet_Discard", "iww")
PyType_Lookup = CFunction("_PyType_Lookup", "www")


@kernel(lean=True)
def Py_IncRef(thing: int) -> None:
    """It may be given 0. In an object that never dies, the lower half of the count is negative."""
    if thing and read_int(thing) >= 0:
        write_int(thing, read_int(thing) + 1)


@kernel(lean=True)
def Py_DecRef(thing: int) -> None:
    """Likewise."""
    if thing and read_int(thing) > 1:
        write_int(thing, read_int(thing) - 1)
    elif thing:
        _Py_DecRef(thing)


@kernel(lean=True)
def type_of(thing: int) -> int:
    return read_word(thing + TYPE)


@kernel(lean=True)
def references_to(thing: int) -> int:
    return read_word(thing) & 0xFFFF_FFFF


@kernel(lean=True)
def item_of_tuple(thing: int, index: int) -> int:
    """It is borrowed, and the index is not checked."""
    return read_word(thing + TUPLE_ITEMS + 8 * index)


@kernel(lean=True)
def item_of_list(thing: int, index: int) -> int:
    """The same."""
    return read_word(read_word(thing + LIST_ITEMS) + 8 * index)


@kernel(lean=True)
def offset_of_slot(descriptor: int) -> int:
    """Where an object has the one of its `__slots__` that this stands for; or 0 for another kind of member."""
    member = read_word(descriptor + layouts.DESCRIPTOR_MEMBER)
    is_a_slot = read_int(member + layouts.MEMBER_KIND) == layouts.HOLDS_AN_OBJECT
    return read_word(member + layouts.MEMBER_OFFSET) if is_a_slot else 0


@kernel(lean=True)
def has_called(function: int) -> bool:
    """Call it with no arguments. If it raises, the error is left for Python."""
    result = PyObject_Vectorcall(function, 0, 0, 0)
    Py_DecRef(result)
    return result != 0


@kernel(lean=True)
def attribute_of(owner: int, name: int) -> int:
    """It is borrowed, so it must be one that the owner holds."""
    found = PyObject_GetAttr(owner, name)
    Py_DecRef(found)
    return found


@kernel(lean=True)
def new_reference(thing: int) -> int:
    Py_IncRef(thing)
    return thing
