"""Runs the function of a `@system`: as machine code, which `engine.ecs.compiler` writes, or else as Python.

The machine code never handles anything unusual. When an entity meets an error, or a call that could not be undone,
the loop *bails out*: it undoes all that it did for that entity and stops. Python then runs the function for that one
entity, and the loop goes on from the next. So errors and effects are exactly Python's, and come in its order.
"""
