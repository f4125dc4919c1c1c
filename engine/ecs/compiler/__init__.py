"""Turns the function of a `@system` into a loop of machine code. docs/compiler.md shows how to add to it."""
