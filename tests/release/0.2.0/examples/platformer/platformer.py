"""Take every coin, keep away from the guard, and reach the flag. The level and what is in it come from a glTF file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine import Actions, Camera, Game, Model, Outcome, Plugin, System, Transform, Vec3, World, math3d, system
from engine.animation import AnimationPlugin, Animator, Sequence, Tween, TweenPlugin, Wait, blended
from engine.app import Bot
from engine.collision import raycast
from engine.ecs import Events, With
from engine.navigation import NavAgent, NavAgentPlugin, NavMesh
from engine.physics import Character, PersonCameraPlugin, Physics, ThirdPersonCamera, TriggerEntered, static_triangles
from engine.scene import BlobShadow, Cue, Environment, Jumped, find_node, spawn_scene
from engine.ui import Canvas, widgets

ON_FOOT = blended({"Idle": 0, "Walk": 1.4, "Run": 4})
SPEED, JUMP_SPEED, GRAVITY = 5.0, 8.0, 20.0
LIVES = 3
GUARD_SIGHT = 9.0  # metres from its post
HERO_LAYER = 2  # the level has the layer 1
PALE = "#d6ebfa"
SKY = Environment(
    zenith="#4f8fdc", horizon=PALE, nadir="#86b8ea", haze_color=PALE, haze_distance=90, ambient_sky="#a8b8d0"
)


@dataclass
class Coin:
    pass


@dataclass
class Flag:
    pass


@dataclass
class Ferry:
    travel: Vec3
    seconds: float = 2.5


@dataclass
class Hero:
    start: Vec3
    lives: int = LIVES


@dataclass
class Guard:
    post: Vec3


@system(phase="input")
def running(_: With[Hero], pose: Transform, walker: Character, actions: Actions, world: World, dt: float) -> None:
    """Moves the hero as seen from the camera."""
    camera = world.get(world.first(ThirdPersonCamera), ThirdPersonCamera)
    camera.yaw += 2.5 * dt * actions.axis("look_right", "look_left")
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    wanted = math3d.rotate(math3d.euler(camera.yaw), way) * SPEED
    walker.move += math3d.clamp_length(wanted - walker.move, 40 * dt)
    if math3d.length(way) > 0.1:
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(wanted)), 0.25)
    if actions.pressed("jump") and walker.grounded:
        walker.jump = JUMP_SPEED
        world.emit(Cue("jump", pose.position))


@system(phase="ai")
def guarding(guard: Guard, agent: NavAgent, world: World) -> None:
    """Chases a hero who comes near its post, and otherwise goes back there."""
    hero = world.get(world.first(Hero), Transform).position
    agent.goal = hero if math3d.length(hero - guard.post) < GUARD_SIGHT else guard.post


@system
def animating(walker: Character, animator: Animator, world: World) -> None:
    animator.blend = math3d.hypot(walker.velocity[0], walker.velocity[2])
    if world.stats["won"]:
        animator.clip = "Cheer"
    else:
        animator.clip = ON_FOOT if walker.grounded else "Jump"


@system
def collecting(visits: Events[TriggerEntered], world: World) -> None:
    for visit in visits:
        if world.has(visit.entity, Hero) and world.has(visit.trigger, Coin):
            world.emit(Cue("coin", world.get(visit.trigger, Transform).position))
            world.despawn(visit.trigger)
            world.stats["coins"] += 1
        elif world.has(visit.entity, Hero) and not world.first(Coin) and not world.find_resource(Outcome):
            world.set_resource(Outcome("You made it", won=True, score=world.time, is_time=True, delay=2))
            world.stats["won"] = 1


class Hazards(System):
    """A fall or the guard's touch costs a life."""

    def process(self, dt: float) -> None:
        world = self.world
        guard = world.get(world.first(Guard), Transform)
        for entity, (hero, pose) in world.query(Hero, Transform):
            caught = math3d.length(pose.position - guard.position) < 0.9
            if (caught or pose.position[1] < -8) and not world.find_resource(Outcome):
                hero.lives -= 1
                pose.position = hero.start
                world.emit(Jumped(entity))
                world.emit(Cue("ouch"))
                if hero.lives == 0:
                    world.set_resource(Outcome("Caught" if caught else "You fell", delay=1))


def spawn_robot(world: World, place: Vec3, tint: str, *components: object) -> int:
    walker = Character(radius=0.35, height=1.5, layers=HERO_LAYER)
    shadow = BlobShadow(0.5, height=0.3, grounded=True)
    return world.spawn(
        Transform(place), walker, Model("examples/robot.glb", tint), Animator(ON_FOOT), shadow, *components
    )


class Platformer(Game):
    name, title = "platformer", "Sky Islands"
    asset_folders = [Path(__file__).parent / "assets"]
    counters = ("coins",)

    def setup(self, world: World) -> None:
        world.set_resource(SKY)
        level = spawn_scene(world, "examples/islands.glb", components=[Coin, Flag, Ferry])
        world.set_resource(NavMesh.bake(static_triangles(world), radius=0.4, height=1.5))
        for entity, ferry in world.each(Ferry):
            there = Tween("Transform.position", ferry.travel.copy(), ferry.seconds, "in_out_sine", relative=True)
            back = Tween("Transform.position", -ferry.travel, ferry.seconds, "in_out_sine", relative=True)
            world.add(entity, Sequence([Wait(1), there, Wait(1), back], repeat=0))
        start = world.get(find_node(world, level, "Start"), Transform).position
        post = world.get(find_node(world, level, "Guard"), Transform).position
        hero = spawn_robot(world, start, "white", Hero(start))
        spawn_robot(world, post, "#ff5a5a", Guard(post), NavAgent(post, speed=2.8))
        world.spawn(Transform(), Camera(fov=55), ThirdPersonCamera(hero, pitch=-0.4, distance=7))

    def plugins(self) -> list[Plugin | System]:
        engine = [Physics(GRAVITY), NavAgentPlugin(), AnimationPlugin(), TweenPlugin(), PersonCameraPlugin()]
        return [*engine, running, guarding, animating, collecting, Hazards()]

    def hud(self, canvas: Canvas, world: World) -> None:
        taken, left = world.stats["coins"], len(world.rows(Coin))
        corner = canvas.area.place("top left", 250, 76)
        widgets.panel(canvas, corner)
        widgets.readout(canvas, "Coins", f"{taken} / {taken + left}", corner.at("top left", 16, 10))
        lives = world.get(world.first(Hero), Hero).lives
        widgets.readout(canvas, "Lives", str(lives), corner.at("top right", -16, 10), "right")
        hints = [("forward left back right", "Run"), ("jump", "Jump"), ("look_left look_right", "Look")]
        widgets.panel(canvas, canvas.area.place("bottom", 470, 44))
        widgets.hints(canvas, hints, canvas.area.at("bottom", dy=-9), "bottom")

    def bot(self) -> Bot:
        return toward_the_next_coin


def ground_at(world: World, place: Vec3) -> float:
    """The height of whatever is below a place, from a little above it."""
    hit = raycast(world, np.add(place, (0, 1.6, 0)), (0, -1, 0), 5, mask=1)
    return hit.point[1] if hit else -np.inf


def way_to_the_next_coin(world: World, feet: Vec3, riding: bool) -> Vec3:
    """Over the mesh where there is a path; else by the ferry if that is on the way; else straight."""
    goals = [pose.position for _, (_, pose) in world.query(Coin, Transform) or world.query(Flag, Transform)]
    goal = min(goals, key=lambda place: math3d.length(place - feet))
    ferry = world.get(world.first(Ferry), Transform).position
    path = world.resource(NavMesh).find_path(feet, goal)
    if path is not None:
        goal = next((corner for corner in path[1:] if math3d.length(corner - feet) > 0.4), goal)
    elif not riding and math3d.dot(ferry - feet, ferry - goal) < 0:
        goal = ferry
    return math3d.normalize((goal - feet) * (1, 0, 1))


def toward_the_next_coin(world: World) -> dict[str, float]:
    """The bot. It swerves round the guard, jumps up and across where it can, and otherwise waits at an edge."""
    hero = world.first(Hero)
    feet, walker = world.get(hero, Transform).position, world.get(hero, Character)
    way = way_to_the_next_coin(world, feet, riding=world.has(walker.ground, Ferry))
    from_guard = feet - world.get(world.first(Guard), Transform).position
    if math3d.length(from_guard) < 2.5:
        way = math3d.normalize(way + math3d.normalize(from_guard * (1, 0, 1)) * 1.1)
    near, far = (ground_at(world, feet + way * distance) - feet[1] for distance in (0.7, 2.4))
    jump = walker.grounded and (near > walker.step or (near < -1 and far > walker.step))
    if walker.grounded and near < -1.5 and not jump:
        way = np.zeros(3)
    camera = world.get(world.first(ThirdPersonCamera), ThirdPersonCamera)
    x, _, z = math3d.unrotate(math3d.euler(camera.yaw), way)
    press = jump and not world.resource(Actions).held("jump")
    return Actions.split("left", "right", x) | Actions.split("forward", "back", z) | {"jump": float(press)}


if __name__ == "__main__":
    Platformer().main()
