"""Stand-ins for the names of `typing` that the hook's modules use.

Only the hook process gets them; type checkers and all other programs get the real ones.

Importing `typing` takes a tenth of a hook's time, and so does compiling the constructors of real
named tuples. The NamedTuple here has the same methods, and compiles nothing.
"""

import sys
from operator import itemgetter
from types import GenericAlias

__all__ = ["TYPE_CHECKING", "Any", "BinaryIO", "Literal", "NamedTuple"]

TYPE_CHECKING = False

if TYPE_CHECKING or "cavemem.capture.entry" not in sys.modules:
    from typing import Any, BinaryIO, Literal, NamedTuple
else:
    Any = BinaryIO = object

    class Literal:
        __class_getitem__ = classmethod(GenericAlias)

    class _NamedTupleType(type):
        def __new__(cls, name: str, bases: tuple, namespace: dict) -> type:
            made = super().__new__(cls, name, bases, namespace | {"__slots__": ()})
            if made.__annotations__:  # else it is the base, or a subclass that adds no field
                fields = made._fields = made.__match_args__ = tuple(made.__annotations__)
                made._field_defaults = {key: namespace[key] for key in fields if key in namespace}
                for position, field in enumerate(fields):
                    setattr(made, field, property(itemgetter(position)))
            return made

        @property
        def __signature__(cls) -> object:
            from collections import namedtuple
            from inspect import signature

            defaults = cls._field_defaults.values()
            return signature(namedtuple(cls.__name__, cls._fields, defaults=defaults))

    class NamedTuple(tuple, metaclass=_NamedTupleType):
        def __new__(cls, *values: object, **named: object) -> "NamedTuple":
            if not named and len(values) == len(cls._fields):
                return tuple.__new__(cls, values)
            defaults = cls._field_defaults
            try:
                rest = [
                    named.pop(field) if field in named else defaults[field]
                    for field in cls._fields[len(values) :]
                ]
            except KeyError as missing:
                raise TypeError(f"{cls.__name__}() needs the argument {missing}") from None
            if named or len(values) > len(cls._fields):
                raise TypeError(f"{cls.__name__}() takes only {', '.join(cls._fields)}")
            return tuple.__new__(cls, (*values, *rest))

        @classmethod
        def _make(cls, values: object) -> "NamedTuple":
            return cls(*values)

        def _replace(self, **changes: object) -> "NamedTuple":
            values = list(map(changes.pop, self._fields, self))
            return type(self)(*values, **changes)  # any change that is left names no field

        __replace__ = _replace

        def _asdict(self) -> dict[str, object]:
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self) -> tuple:
            return tuple(self)

        def __repr__(self) -> str:
            listed = ", ".join(f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({listed})"
