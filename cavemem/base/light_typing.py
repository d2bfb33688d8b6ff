"""Stand-ins for the names of `typing` that the hook's modules use.

Importing `typing` takes a tenth of a hook's time. Type checkers see the real names.
"""

from collections import namedtuple
from types import GenericAlias

__all__ = ["TYPE_CHECKING", "Any", "BinaryIO", "Literal", "NamedTuple"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, BinaryIO, Literal, NamedTuple
else:
    Any = BinaryIO = object

    class Literal:
        __class_getitem__ = classmethod(GenericAlias)

    class _NamedTupleType(type):
        def __new__(cls, name, bases, namespace):
            if not bases:
                return super().__new__(cls, name, bases, namespace)
            annotations = type(name, (), namespace).__annotations__
            defaults = [namespace.pop(field) for field in annotations if field in namespace]
            made = namedtuple(name, annotations, defaults=defaults)
            made.__annotations__ = annotations
            for key, value in namespace.items():
                setattr(made, key, value)
            return made

    class NamedTuple(metaclass=_NamedTupleType):
        pass
