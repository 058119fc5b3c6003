"""Every route of the product, for tests that must not miss a new one."""

import re
from typing import NamedTuple
from uuid import UUID

from django.urls import get_resolver

from repweb.accounts.access import least_role
from repweb.api.urls import api

_OTHER_ARGUMENTS = {"token": "guess", "uidb64": "MQ", "action": UUID(int=0)}
_ARGUMENT = re.compile(r"[<{](?:\w+:)?(\w+)[>}]")


class Route(NamedTuple):
    name: str
    pattern: str
    role: int
    methods: tuple[str, ...] = ("GET", "POST")

    @property
    def arguments(self):
        return set(_ARGUMENT.findall(self.pattern))

    def path(self, ids):
        return _ARGUMENT.sub(lambda name: str((_OTHER_ARGUMENTS | ids)[name[1]]), self.pattern)


def _walk(patterns, prefix="/", namespace=None):
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from _walk(pattern.url_patterns, path, pattern.namespace or namespace)
        else:
            yield namespace, pattern, path


def page_routes():
    return [
        Route(f"{namespace}:{pattern.name}", path, least_role(pattern.callback))
        for namespace, pattern, path in _walk(get_resolver().url_patterns)
        if namespace != "api"
    ]


def api_routes():
    return [
        Route(
            f"api:{operation.view_func.__name__}",
            f"/api{path}",
            operation.auth_callbacks[0].least_role,
            tuple(operation.methods),
        )
        for router in api._get_bound_routers()
        for path, view in router.path_operations.items()
        for operation in view.operations
    ]
