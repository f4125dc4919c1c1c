"""Compiles a system's function, trying again until a try finds nothing that the code should have allowed for."""

import ast
import functools
import re
from collections.abc import Collection
from typing import Any

from engine.ecs.compiled import native, strangers
from engine.ecs.compiled.plan import Plan, Reason
from engine.ecs.compiled.portable import is_makers
from engine.ecs.compiled.source import tree_of
from engine.ecs.compiler.findings import Findings
from engine.ecs.compiler.inputs import Life
from engine.ecs.compiler.loops import Loops
from engine.ecs.compiler.scalars import real
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    IS_NONE,
    SET,
    TRUE,
    WORD,
    Component,
    Maybe,
    Outside,
    Value,
    constant,
)
from engine.ecs.fields import NAMES
from engine.ecs.parameters import Parameter, Query
from engine.ecs.runtime import layout, loading


def translate(system: Any, query: Query, lessons: Collection[str]) -> Plan:
    """`system` has the `function`, its `world`, and the `arguments` that are the same for every entity."""
    lessons = [one for one in lessons if strangers.class_of(one) or not strangers.is_of_a_class(one)]
    findings = Findings(lessons=set(lessons))
    while True:
        before, compiler = findings.count(), Loops(system, findings)
        e, inputs = compiler.emitter, compiler.inputs
        e.place = system.function, system.function.__code__.co_firstlineno
        e.for_each_row(functools.partial(_compile_entity, compiler, system.function, query))
        compiler.members.finish()
        compiler.learn_shapes(before)
        if findings.count() == before:
            break
    steps = inputs.steps
    passing = steps[Life.CONSTANT] + steps[Life.GIVEN] + steps[Life.RUN]
    masks = inputs.regions.finish(passing)
    shares_fields = compiler.components.read_of_others & compiler.arrays.written
    reasons = [
        Reason(function or system.function, line, words, lesson) for (function, line), words, lesson in e.reasons
    ]
    text = e.text()
    numbers = set(map(int, re.findall(r"[ \[](\d+)\b", text)))
    return Plan(
        code=native.compiled(text, system.function),
        steps=steps[Life.LASTING] + passing,
        lasting_steps=len(steps[Life.LASTING]),
        constant_steps=len(steps[Life.CONSTANT]),
        given_steps=len(steps[Life.GIVEN]),
        masks=masks,
        in_memo=inputs.in_memo,
        memo_masks=inputs.regions.memo_masks(len(inputs.in_memo)),
        remembered=inputs.remembered(passing),
        given=inputs.given,
        size=len(text),
        constants=inputs.constants,
        folded=inputs.folded,
        texts=sorted(NAMES[number] for number in numbers if number in NAMES),
        registers=len(inputs.samples),
        slots=inputs.size,
        spares=compiler.calls.kernels.spares,
        reasons=reasons,
        lessons=sorted(lessons),
        gains_by_reading_ahead=e.gains_by_reading_ahead,
        waits_for_events=_waits_for_events(system.function, query),
        is_independent=not (e.is_sociable or e.uses_objects or shares_fields),
    )


def _waits_for_events(function: Any, query: Query) -> bool:
    """Whether all that it does is within loops over the events that it takes. Lacking a resource is an error."""
    tree, names = tree_of(function), [name for name, _ in query.events]
    if not tree or not names or any(parameter.role == "resource" for parameter in query.parameters):
        return False
    body = tree.body[1:] if ast.get_docstring(tree) is not None else tree.body
    return all(isinstance(one, ast.For) and not one.orelse and getattr(one.iter, "id", "") in names for one in body)


def _compile_entity(compiler: Loops, function: Any, query: Query, row: Any) -> None:
    e, components, inputs = compiler.emitter, compiler.components, compiler.inputs

    def still_matches() -> Value:
        with e.seldom():
            tests = [components.has(cls, row) for cls in query.required]
            tests += [e.negation(components.has(cls, row)) for cls in query.absent]
        return compiler.scalars.boolean(functools.reduce(e.both, tests, TRUE))

    def argument(parameter: Parameter) -> Value:
        match parameter.role:
            case "dt":
                return real(e.fixed(layout.DT, DOUBLE))
            case "entity":
                return compiler.scalars.whole(components.id_at(row))
            case "component":
                return Component(parameter.type, row)
            case "optional":
                state = e.select(components.has(parameter.type, row), BYTE(SET), BYTE(IS_NONE))
                return Maybe(Component(parameter.type, row), state)
            case "without":
                return constant(None)
            case "world":
                return compiler.boxes.input(loading.WORLD)
            case "rng":
                return compiler.boxes.input(inputs.attribute(loading.WORLD, "_rng"))
            case "resource":
                return compiler.calls.worlds.resource(Outside(parameter.type))
            case "given":
                return compiler.boxes.input(inputs.given_argument(parameter.name))
        place = 2 * query.events.index((parameter.name, parameter.type)) + 1
        events = inputs.item(inputs.attribute(loading.SYSTEM, "_events"), place)
        return Outside(inputs.samples[events], events, list[parameter.type])  # type: ignore[name-defined]

    def call() -> None:
        keywords = {parameter.name: argument(parameter) for parameter in query.parameters}
        e.is_forked = False
        compiler.inline(function, [], keywords, is_makers(function))

    may_differ = compiler.findings.restructured & {*query.required, *query.absent}
    recheck = TRUE if may_differ else e.builder.icmp_signed("!=", e.fixed(layout.RECHECK), WORD(0))
    matches = e.branch(recheck, still_matches, lambda: constant(True))
    e.branch(compiler.operators.truth(matches), call, lambda: None)
