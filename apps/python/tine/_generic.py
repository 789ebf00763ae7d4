"""The type parameters of an agent's results. Before Python 3.13 they can have no default."""

import types
from typing import TYPE_CHECKING, Any

__all__ = ["Found", "Generic", "Output", "TypeForm"]

if TYPE_CHECKING:
    from typing import Generic

    from typing_extensions import TypeForm, TypeVar

    Output = TypeVar("Output", default=Any)
    Found = TypeVar("Found", default=Any)
else:
    from typing import TypeVar

    Output, Found = TypeVar("Output"), TypeVar("Found")
    TypeForm = type

    class Generic:
        __slots__ = ()
        __class_getitem__ = classmethod(types.GenericAlias)
