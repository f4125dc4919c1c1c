"""Lets mypy check the field names of `world.columns(...)`. Add `plugins = ["engine.mypy_plugin"]` to its settings."""

from collections.abc import Callable

from mypy.errorcodes import ATTR_DEFINED
from mypy.nodes import MemberExpr
from mypy.plugin import AttributeContext, Plugin
from mypy.types import Instance, Type, get_proper_type

from engine.errors import suggest

_COLUMNS = "engine.ecs.store.Columns."


def _check_field(context: AttributeContext) -> Type:
    columns, place = get_proper_type(context.type), context.context
    if isinstance(columns, Instance) and isinstance(place, MemberExpr):
        component = get_proper_type(columns.args[0])
        if isinstance(component, Instance) and "dataclass" in component.type.metadata:
            fields = [field["name"] for field in component.type.metadata["dataclass"].get("attributes", ())]
            if place.name not in fields:
                problem = f'"{component.type.name}" has no field "{place.name}": {suggest(place.name, fields)}'
                context.api.fail(problem, place, code=ATTR_DEFINED)
    return context.default_attr_type


class ColumnsPlugin(Plugin):
    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        return _check_field if fullname.startswith(_COLUMNS) else None


def plugin(version: str) -> type[Plugin]:
    return ColumnsPlugin
