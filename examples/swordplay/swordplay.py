"""A knight holds a yard against guards who come through its doors. W, A, S and D strafe, and a click attacks.

    python examples/swordplay/swordplay.py

To dress another humanoid in other clips, give a file of your own in place of `assets/cast.toml`: --cast FILE.
"""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

from engine import Actions, Camera, Entity, Game, Model, Plugin, System, Transform, World, math3d, system
from engine.animation import (
    AnimationLayer,
    AnimationMark,
    AnimationState,
    AnimationStates,
    AnimationTransition,
    Animator,
    Bone,
    LookAt,
    Mark,
    Marks,
    PlantFeet,
    blended,
)
from engine.collision import Collider, CollisionMesh, overlap
from engine.content import read_data
from engine.ecs import NOBODY, Events, With
from engine.kits.combat import DamageEffectPlugin, Destroyed, Health, HealthPlugin, Hit, HitFlash, Team
from engine.navigation import NavAgent, NavAgentPlugin, NavArea, NavMesh, NavObstacle
from engine.physics import (
    Character,
    PersonCameraPlugin,
    Physics,
    PlantFeetPlugin,
    Ragdoll,
    RagdollPlugin,
    RigidBody,
    ThirdPersonCamera,
    Trigger,
    static_triangles,
)
from engine.scene import Environment, Parent
from engine.ui import Canvas, widgets

WALLS, KNIGHTS, GUARDS = 1, 2, 4  # layers
PACE = 4.0  # m/s
STONE, PALE = "#cdbfa6", "#cfe4f5"


@dataclass
class Cast:
    """The model that everyone wears, and the names of its bones and clips."""

    model: str
    spine: str
    head: str
    clips: dict[str, str]
    blow_lands: float  # seconds into the attack
    sword_hand: str = ""  # if the model has no sword of its own
    sword_turn: tuple[float, float, float] = (0, 0, 0)  # yaw, pitch and roll
    sword_scale: float = 1.0  # for a skeleton that is scaled itself


@dataclass
class Fighter:
    arms: Entity = NOBODY  # the layer that attacks
    flinch: Entity = NOBODY
    attacks: bool = False
    across: float = 0.0  # how it moves, as shares of its pace
    ahead: float = 0.0
    down_for: float = 0.0


@dataclass
class Door:
    """It swings open while a guard is in the trigger beside it."""

    leaf: Entity
    angle: float = 0.0


@dataclass
class Options:
    cast: str = "cast.toml"


def spawn_fighter(world: World, cast: Cast, place: tuple[float, float, float], side: int, tint: str) -> int:
    clips = cast.clips
    ways = {"idle": (0, 0), "forward": (0, 1), "back": (0, -1), "left": (-1, 0), "right": (1, 0)}
    on_foot = blended({clips[name]: way for name, way in ways.items()})
    legs = AnimationStates(
        {
            "on foot": AnimationState(on_foot, blend="Fighter.across", blend_y="Fighter.ahead"),
            "in the air": AnimationState(clips["jump"]),
        },
        [
            AnimationTransition("on foot", "in the air", "not Character.grounded"),
            AnimationTransition("in the air", "on foot", "Character.grounded", fade=0.1),
        ],
    )
    arms = AnimationStates(
        {"at ease": AnimationState(""), "attack": AnimationState(clips["attack"], loop=False)},
        [
            AnimationTransition("at ease", "attack", "Fighter.attacks", fade=0.08),
            AnimationTransition("attack", "at ease"),
        ],
    )
    entity = world.spawn(
        Transform(place),
        Model(cast.model, tint),
        Character(radius=0.35, height=1.6, layers=(KNIGHTS, GUARDS)[side], grounded=True),
        Animator(),
        legs,
        PlantFeet(mask=WALLS),
        LookAt(cast.head, (0, 1.2, 0), weight=0),
        Marks([Mark(clips["attack"], cast.blow_lands, "blow")]),
        Health((5, 2)[side], remains=True),
        Team(side),
        HitFlash(),
    )
    flinch = AnimationLayer(bone=cast.spine, additive=True, fade=0.05, order=1, model=entity)
    world.add(entity, Fighter(world.spawn(AnimationLayer(bone=cast.spine, model=entity), arms), world.spawn(flinch)))
    if cast.sword_hand:
        grip = Bone(cast.sword_hand, rotation=math3d.euler(*cast.sword_turn), scale=cast.sword_scale)
        world.spawn(Transform(), Parent(entity), grip, Model("examples/sword.glb"))
    return entity


def spawn_yard(world: World) -> None:
    def block(x: float, y: float, z: float, size: tuple[float, float, float], color: str = STONE) -> None:
        world.spawn(Transform((x, y, z), scale=size), Model("cube", color), CollisionMesh())

    block(0, -0.5, -3, (26, 1, 30), "#6f9f6a")
    for step in range(6):
        block(7, 0.1 + 0.2 * step, 3 - 0.225 * step, (5, 0.2, 8 - 0.45 * step))
    for x, length in ((-8.9, 8.2), (0, 6.4), (8.9, 8.2)):
        block(x, 1.5, -7, (length, 3, 0.5))
    for x in (-4, 4):
        block(x, 2.5, -7, (1.6, 1, 0.5))
        hinge = world.spawn(Transform((x - 0.8, 0, -7)), RigidBody("kinematic"))
        world.spawn(
            Transform(), Parent(hinge, (0.8, 1, 0), scale=(1.6, 2, 0.1)), Model("cube", "#7a5230"), CollisionMesh()
        )
        way_through = NavArea((0.8, 1, 0.3), cost=3, layers=GUARDS)
        world.spawn(Transform((x, 1, -7)), Collider(0, (1, 1, 2.2)), Trigger(GUARDS), Door(hinge), way_through)
    world.set_resource(NavMesh.bake(static_triangles(world), radius=0.35, height=1.6))
    for x, z in ((-3, -1), (-2, -1.2), (1.5, -3)):
        crate = Model("cube", "#c98f4a"), CollisionMesh(), RigidBody(mass=15), NavObstacle()
        world.spawn(Transform((x, 0.4, z), scale=0.8), *crate)


@system(phase="input")
def steering(camera: ThirdPersonCamera, actions: Actions, world: World) -> None:
    camera.yaw += actions.axis("look_right", "look_left")
    camera.pitch += actions.axis("look_down", "look_up")
    knight = camera.target
    if world.has(knight, Ragdoll):
        return
    facing, walker = math3d.euler(camera.yaw), world.get(knight, Character)
    way = math3d.clamp_length((actions.axis("left", "right"), 0, actions.axis("forward", "back")), 1)
    world.get(knight, Transform).rotation = facing
    walker.move = PACE * math3d.rotate(facing, way)
    walker.jump = 5.0 if actions.pressed("jump") else 0.0
    world.get(knight, Fighter).attacks = actions.held("attack")


@system(phase="input")
def hunting(agent: NavAgent, fighter: Fighter, look: LookAt, pose: Transform, world: World) -> None:
    distance = math3d.length(world.get(agent.target, Transform).position - pose.position)
    fighter.attacks = distance < 1.4 and world.tick % 90 == 0 and not world.has(agent.target, Ragdoll)
    look.target, look.weight = agent.target, 1.0 if distance < 6 and fighter.down_for == 0 else 0.0


@system(phase="response")
def striding(fighter: Fighter, walker: Character, pose: Transform, dt: float) -> None:
    x, _, z = math3d.unrotate(pose.rotation, walker.velocity) / PACE
    fighter.across = math3d.approach(fighter.across, x, 6 * dt)
    fighter.ahead = math3d.approach(fighter.ahead, -z, 6 * dt)


@system(phase="drive")
def swinging(door: Door, trigger: Trigger, world: World, dt: float) -> None:
    door.angle = math3d.approach(door.angle, -1.7 if trigger.inside else 0.0, 4 * dt)
    world.get(door.leaf, Transform).rotation = math3d.euler(door.angle)


@system(phase="drive")
def striking(marks: Events[AnimationMark], world: World, cast: Cast) -> None:
    for mark in marks:
        pose, side = world.get(mark.entity, Transform), world.get(mark.entity, Team).side
        if not world.has(mark.entity, Ragdoll):
            tip = pose.position + math3d.rotate(pose.rotation, (0, 0.9, -0.9))
            for foe in overlap(world, tip, 0.6, mask=GUARDS if side == 0 else KNIGHTS):
                world.emit(Hit(foe, 1, mark.entity, side=side))
                layer = world.get(world.get(foe, Fighter).flinch, AnimationLayer)
                layer.play(cast.clips["flinch"], loop=False, restart=True)


@system(phase="response")
def falling(falls: Events[Destroyed], world: World) -> None:
    for fall in falls:
        blow = math3d.forward(world.get(fall.by, Transform).rotation) * 3.5 + (0, 2, 0)
        world.add(fall.entity, Ragdoll(velocity=blow))
        world.stats["guards felled"] += world.get(fall.entity, Team).side


@system(phase="response")
def rising(fighter: Fighter, health: Health, _: With[Ragdoll], entity: Entity, world: World, dt: float) -> None:
    fighter.attacks = False
    fighter.down_for += dt
    if fighter.down_for > (8 if world.has(entity, NavAgent) else 3):
        fighter.down_for, health.hull = 0.0, health.max_hull
        world.remove(entity, Ragdoll)


class Swordplay(Game):
    name = "swordplay"
    title = "Swordplay"
    asset_folders = [Path(__file__).parent / "assets"]
    options = Options()
    captures_mouse = True

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--cast", metavar="FILE", help="the model and the clips, as in cast.toml")

    def plugins(self) -> list[Plugin | System]:
        bodies = Physics(), NavAgentPlugin(), PlantFeetPlugin(), RagdollPlugin(), PersonCameraPlugin()
        return [
            *bodies,
            HealthPlugin(),
            DamageEffectPlugin(),
            steering,
            hunting,
            striding,
            swinging,
            striking,
            falling,
            rising,
        ]

    def setup(self, world: World) -> None:
        cast = world.set_resource(read_data(self.options.cast, Cast))
        world.set_resource(Environment(zenith="#4f8fdc", horizon=PALE, nadir=PALE, haze_color=PALE, haze_distance=70))
        spawn_yard(world)
        knight = spawn_fighter(world, cast, (0, 0, 5), side=0, tint="white")
        world.spawn(Transform(), Camera(fov=55), ThirdPersonCamera(knight, height=1.3, distance=4.5))
        for x in (-9, -5, 5, 9):
            guard = spawn_fighter(world, cast, (x, 0, -11 - abs(x) / 2), side=1, tint="#ff9a8a")
            world.add(guard, NavAgent(speed=2.6, radius=0.4, target=knight, stop_within=1.0, layers=GUARDS))

    def hud(self, canvas: Canvas, world: World) -> None:
        hints = [("forward left back right", "Move"), ("attack", "Attack"), ("jump", "Jump")]
        widgets.hints(canvas, hints, canvas.area.at("bottom"), "bottom")
        canvas.text(f"Guards felled: {world.stats['guards felled']}", canvas.area.at("top left"), 26, None, "top left")


if __name__ == "__main__":
    Swordplay().main()
