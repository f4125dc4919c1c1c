"""Turns the function of a `@system` into a loop of machine code over the columns.

The machine code never handles anything unusual. When an entity meets an error, a spawn, or Python that cannot be
compiled, the loop *bails out*: it undoes that entity's writes and stops. Python then runs the function for that one
entity, and the loop goes on from the next. So errors and effects are exactly Python's, and come in its order.
"""
