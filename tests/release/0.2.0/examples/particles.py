"""A fountain that runs all the time, and a firework at each press of Space."""

from engine import Actions, App, Camera, Transform, World, math3d, system
from engine.scene import Cue, Effect, Emitter, Particles

WATER = Particles(
    rate=3000,
    life=(2, 2.6),
    speed=(10, 13),
    spread=0.2,
    acceleration=(0, -10, 0),
    size=(0.3,),
    color=("#60c0ff", "#2040ff00"),
)
SPARKS = Particles(burst=600, life=(0.8, 1.6), speed=(8, 9), drag=1.5, size=(0.3, 0.1), streak=0.06, glow=2)


@system
def fireworks(actions: Actions, world: World) -> None:
    if actions.pressed("launch"):
        place, tint = world.rng.uniform((-9, 6, -5), (9, 11, 0)), world.rng.uniform(0.3, 1, 3)
        world.emit(Cue("firework", place, tint=tint))


app = App("Particles: press Space")
app.bind(launch=["space", "pad:a"])
app.effects |= {"fountain": Effect([WATER]), "firework": Effect([SPARKS], shake=0.2)}
app.add(fireworks)
app.world.spawn(Transform((0, 6, 16)), Camera())
app.world.spawn(Transform(rotation=math3d.look_rotation((0, -1, 0))), Emitter("fountain"))  # it emits backward
app.run()
