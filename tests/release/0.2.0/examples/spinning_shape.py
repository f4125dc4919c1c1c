"""A lit shape that spins."""

from engine import App, Body, Camera, Model, Transform

app = App("Spinning shape")
app.world.spawn(Transform(position=(0, 0, 3)), Camera())
app.world.spawn(Transform(), Body(spin=(0.4, 1.0, 0.0)), Model("cube", tint="coral"))
app.run()
