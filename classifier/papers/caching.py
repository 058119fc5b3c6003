"""Caches that end with the index they were computed from."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_index(size: int) -> Callable[[Function], Function]:
    """Like `lru_cache`, but kept on the first argument, a `Wiki` or a `Wikipedia`.

    A global cache would keep every replaced index alive, and its files on the disk.
    """

    def decorate(function: Function) -> Function:
        name = f"_cached_{function.__name__}"

        @wraps(function)
        def cached(index: object, *arguments: Any) -> Any:
            if (own := getattr(index, name, None)) is None:
                own = lru_cache(size)(partial(function, index))
                setattr(index, name, own)
            return own(*arguments)

        return cast(Function, cached)

    return decorate
