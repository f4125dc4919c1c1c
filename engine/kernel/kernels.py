"""`@kernel`: a function that runs as machine code, which is loaded from disk if it is there, and else compiled."""

import ctypes
import functools
import importlib.util
import inspect
import re
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any, Self, TypeVar, overload

import numpy as np

from engine.kernel import declarations, objects, store
from engine.kernel.digests import digest_of
from engine.kernel.objects import Form, ObjectCode
from engine.kernel.signatures import ArrayType, TupleType, Unsupported, accepts, type_of
from engine.kernel.waiting import compiling

F = TypeVar("F", bound=Callable[..., Any])


class Kernel(functools.partial[Any]):
    """As a `partial`, it goes from a call straight to its `func`, with no Python between.

    That is the machine code for the types that it met last, which hands others on to that for the ones before, and so
    on to `_meet`, which finds code for new types.
    """

    def __new__(cls, function: FunctionType, **_: bool) -> Self:
        return super().__new__(cls, function)

    def __init__(self, function: FunctionType, *, lean: bool, inline: bool, threads: bool) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function  # numba looks for this and for `targetoptions`, to inline one kernel in another
        self.targetoptions = {"_nrt": not lean, "nogil": threads, "inline": "always" if inline else "never"}
        self._loaded: dict[TupleType, Callable[..., Any]] = {}  # each of which hands on to `_otherwise`
        self._loading = threading.RLock()
        self._start_with(self._meet)

    def __repr__(self) -> str:
        return f"<kernel {self.py_func.__qualname__}>"

    def __reduce__(self) -> str:
        return self.py_func.__qualname__

    def form(self, declared: TupleType, caller: str = "python") -> Form:
        return Form(f"{digest_of(self.py_func)} {self.targetoptions}", declared, caller)

    def object_for(self, form: Form, *, ships: bool, variant: str = "") -> ObjectCode:
        """From disk, or else compiled and put there: in the kernel's own package, if it `ships` with that."""
        package = declarations.package_folder(self.py_func.__module__ or "") if ships else None
        if (stored := store.load("kernels", form.key(variant), package)) is not None:
            return ObjectCode.unpacked(stored)
        if not _has_numba():
            raise Unsupported

        def work() -> ObjectCode:
            from engine.kernel import compiler, machine

            return compiler.compile_form(self._dispatcher, form, variant or machine.own_variant())

        compiled = compiling(self.py_func.__name__, work)
        store.save("kernels", form.key(variant), compiled.packed(), package)
        return compiled

    def _start_with(self, function: Callable[..., Any]) -> None:
        self.__setstate__((function, (), {}, vars(self)))  # type: ignore[attr-defined]

    def _meet(self, *arguments: object, **keywords: object) -> Any:
        if keywords or len(arguments) != self.py_func.__code__.co_argcount:
            bound = inspect.signature(self.py_func).bind(*arguments, **keywords)
            bound.apply_defaults()
            if len(bound.args) == self.py_func.__code__.co_argcount and not bound.kwargs:
                return self(*bound.args)
            return self._otherwise(*arguments, **keywords)
        with suppress(Unsupported):
            given = TupleType("", tuple(map(type_of, arguments)))
            declared = next((one for one in self._declared if accepts(one, given)), None)
            if declared is None:
                declarations.note_call(self.py_func, given)
                if not _has_numba() and (widened := self._with_floats(arguments, given)):
                    return self(*widened)
            with self._loading:  # since the threads of `in_parallel` make their first calls together
                if (declared or given) not in self._loaded:
                    self._load(declared or given, ships=declared is not None)
            return self._loaded[declared or given](*arguments)
        return self._otherwise(*arguments)

    def _with_floats(self, arguments: tuple[Any, ...], given: TupleType) -> list[object]:
        """The arguments, if they would be of declared types once whole numbers were floats."""
        for declared in self._declared:
            widened = [
                float(argument) if (kind, wanted) == ("int64", "float64") else argument
                for argument, kind, wanted in zip(arguments, given.items, declared.items)
            ]
            if accepts(declared, TupleType("", tuple(map(type_of, widened)))):
                return widened
        return []

    def _load(self, declared: TupleType, *, ships: bool) -> None:
        def otherwise(*arguments: object) -> Any:
            return self._otherwise(*arguments)

        try:
            form = self.form(declared)
            compiled = self.object_for(form, ships=ships)
        except Unsupported:
            self._loaded[declared] = otherwise
            return
        self._loaded[declared] = objects.as_function(self.py_func.__name__, form, compiled, otherwise)
        self._start_with(objects.as_function(self.py_func.__name__, form, compiled, self.func))

    @functools.cached_property
    def _declared(self) -> list[TupleType]:
        return declarations.declared_for(self.py_func)

    @functools.cached_property
    def _otherwise(self) -> Callable[..., Any]:
        """For what our own entries cannot do."""
        if _has_numba():
            from engine.kernel import compiler

            dispatcher: Callable[..., Any] = compiler.dispatcher_of(self.py_func, self.targetoptions, for_python=True)
            return dispatcher
        warnings.warn(f"{self!r} has no machine code for these types, and runs as Python, which is slow", stacklevel=3)
        return np.errstate(all="ignore")(self.py_func)

    @functools.cached_property
    def _dispatcher(self) -> Any:
        from engine.kernel import compiler

        return compiler.dispatcher_of(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> Any:
        """By this, numba knows it within another kernel."""
        return self._dispatcher._numba_type_


@functools.cache
def _has_numba() -> bool:
    """A built game has it only if it has kernels of its own."""
    return importlib.util.find_spec("numba") is not None


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(*, lean: bool = False, inline: bool = False, threads: bool = False) -> Callable[[F], F]: ...
def kernel(function: Any = None, *, lean: bool = False, inline: bool = False, threads: bool = False) -> Any:
    """Compile `function` on its first call, unless its code is on disk. Division by zero gives inf, as in numpy.

    A `lean` one makes no array and returns none, and so compiles and runs sooner. An `inline` one is copied into its
    callers, which pays when it takes many arrays. With `threads`, several can run at once, for `in_parallel`.
    """
    if function is None:
        return functools.partial(kernel, lean=lean, inline=inline, threads=threads)
    return Kernel(function, lean=lean, inline=inline, threads=threads)


class Export:
    """A kernel for a caller other than Python: "c", or numpy by the layout of a generalised ufunc.

    For C, its parameters are annotated `int` or `float`.
    """

    def __init__(self, function: Any, caller: str = "c") -> None:
        self.kernel = function if isinstance(function, Kernel) else kernel(lean=True)(function)
        self._caller = caller

    @property
    def form(self) -> Form:
        if self._caller != "c":
            return self.kernel.form(_operands(self._caller), self._caller)
        hints = [hint for name, hint in self.kernel.py_func.__annotations__.items() if name != "return"]
        return self.kernel.form(TupleType("", tuple(np.dtype(hint).name for hint in hints)), "c")

    def ufunc(self) -> Any:
        """Its function's last argument is the output."""
        form = self.form
        name = self.kernel.py_func.__name__.lstrip("_")
        return objects.as_ufunc(name, form, self.kernel.object_for(form, ships=True))

    @functools.cached_property
    def address(self) -> int:
        form = self.form
        return self.kernel.object_for(form, ships=True).address(form)

    @functools.cached_property
    def for_python(self) -> Callable[..., int]:
        """For one that takes only words. Unlike the kernel itself, this raises an error that it has left."""
        words = [ctypes.c_int64] * self.kernel.py_func.__code__.co_argcount
        return ctypes.PYFUNCTYPE(ctypes.c_int64, *words)(self.address)


def exporter(table: dict[str, Export]) -> Callable[[F], F]:
    """A decorator that makes a lean kernel, and lists it in `table` for C to call. The build looks for `EXPORTS`."""

    def export(function: Any) -> Any:
        table[function.__name__] = Export(function)
        return table[function.__name__].kernel

    return export


def _operands(layout: str) -> TupleType:
    array = ArrayType("float64", 1, contiguous=False, const=False)
    *inputs, _ = re.findall(r"\((\w?)\)", layout)
    return TupleType("", (*(array if axis else "float64" for axis in inputs), array))
