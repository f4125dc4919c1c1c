"""The story, from the traveller's coming to the lighting of the lamp."""

from engine import Camera, Entity, Outcome, Transform, World, math3d, script
from engine.animation import Animator, Tween
from engine.kits.combat import Destroyed, Health
from engine.levels import CarriedOver, LevelEntered, Levels, change_level, find_in_level
from engine.navigation import NavAgent
from engine.physics import ThirdPersonCamera
from engine.scene import Cue, Environment, Hidden, Light, Parent
from engine.scripts import first_of, next_event, say, until, wait
from engine.ui import widgets

from .cutscenes import showing
from .foes import is_beaten, wake
from .heroes import Hero
from .machines import Plate, lighting_all, opening
from .quest import Pickup, Story, Usable, Used, Wanted
from .villagers import Villager, shopping
from .warden import guarding, rouse

VILLAGE, VAULT = "adventure/village.toml", "adventure/vault.toml"


def set_goal(world: World, goal: str, *wanted: int) -> None:
    story = world.resource(Story)
    story.goal, story.goal_since = goal, world.time
    for entity in wanted:
        world.add(entity, Wanted())


@script
async def entering(world: World, level: str, at: str) -> None:
    for _, hero in world.each(Hero):
        hero.talk.stop(world)
    change_level(world, level, at=at)
    await next_event(LevelEntered, level=level)
    for _, (hero, pose) in world.query(Hero, Transform):
        world.get(hero.camera, Camera).active = True
        hero.waystone = hero.firm_ground = pose.position
        world.get(hero.camera, ThirdPersonCamera).yaw = math3d.bearing(math3d.forward(pose.rotation))


@script
async def going_to(world: World, name: str, goal: str) -> Used:
    """Until someone uses it."""
    entity = find_in_level(world, name)
    set_goal(world, goal, entity)
    use: Used = await next_event(Used, entity=entity)
    world.remove(entity, Wanted)
    return use


@script
async def hearing(world: World, name: str, goal: str, lines: list[str]) -> Used:
    use = await going_to(world, name, goal)
    for line in lines:
        await say(world.get(use.entity, Villager).name, line, player=use.player)
    return use


@script
async def reaching(world: World, name: str, goal: str) -> None:
    place = find_in_level(world, name)
    set_goal(world, goal, place)
    await until(lambda: _is_near(world, place))
    world.remove(place, Wanted)


def _is_near(world: World, place: Entity) -> bool:
    there = world.get(place, Transform).position
    return any(math3d.length(pose.position - there) < 3.5 for _, (_, pose) in world.query(Hero, Transform))


@script
async def beating(world: World, goal: str, groups: list[str]) -> None:
    story = world.resource(Story)
    set_goal(world, goal)
    calm, story.music = story.music, "battle"
    for group in groups:
        wake(world, group)
        await until(lambda: is_beaten(world, group))  # noqa: B023
        await wait(1.5)
    story.music = calm


def reward(world: World, coins: int) -> None:
    world.resource(Story).coins += coins
    world.emit(Cue("found"))


@script
async def getting_the_key(world: World) -> None:
    await hearing(world, "bram", "Ask Bram, on the jetty, for the key", [
        "The vault's key? It is at the bottom of my net chest, and there it stays until I can fish again.",
        "Those imps cut my [color=#50e0c8]glass floats[/color] loose. Bring me all four, and the key is yours.",
    ])  # fmt: skip
    floats = [find_in_level(world, f"float_{number}") for number in range(1, 5)]
    for entity in floats:
        world.remove(entity, Hidden)
        world.add(entity, Pickup(effect="found"))
    while left := [entity for entity in floats if world.alive(entity)]:
        set_goal(world, f"Find Bram's floats: {len(floats) - len(left)} of {len(floats)}", *left)
        await until(lambda: not all(world.alive(entity) for entity in left))
    await hearing(world, "bram", "Take the floats to Bram", [
        "All four, and not a crack! Here is the [color=gold]key[/color], and something for your trouble.",
        "You will see nothing down there without a lantern. Tilly has the only good one, up at the pasture.",
    ])  # fmt: skip
    reward(world, coins=10)


@script
async def fetching_the_lamb(world: World) -> None:
    lines = ["Four, five, six... Oh, no. [b]Button[/b] has bolted! She always runs for the south road."]
    await hearing(world, "tilly", "Speak to Tilly", lines)
    lamb, pasture = find_in_level(world, "lamb"), find_in_level(world, "pasture")
    world.remove(lamb, Hidden)
    await reaching(world, "lamb", "Find Button, by the south road")
    await beating(world, "Keep the imps off Button", ["lamb thieves"])
    world.add(lamb, Usable("Call Button"))
    use = await going_to(world, "lamb", "Call Button to you")
    world.remove(lamb, Usable)
    world.get(lamb, NavAgent).target = use.hero
    set_goal(world, "Lead Button home", pasture)
    await until(lambda: math3d.length(world.get(lamb, Transform).position - world.get(pasture, Transform).position) < 7)
    world.remove(pasture, Wanted)
    world.get(lamb, NavAgent).stop()


@script
async def getting_the_lantern(world: World) -> None:
    use = await going_to(world, "tilly", "Ask Tilly, at the pasture, for her lantern")
    plea = "My lantern? I need it to count my sheep, and they grow fewer each night. The imps will be here any moment."
    if await say("Tilly", plea, ["Then I will be waiting for them.", "How do I fight them?"], player=use.player):
        advice = "They lift their clubs for ever so long. Hit them first, or step away. And the red ones throw fire."
        await say("Tilly", advice, player=use.player)
    await reaching(world, "pasture", "Stand guard among the sheep")
    await beating(world, "Drive off the imps", ["first raid", "second raid", "third raid"])
    await fetching_the_lamb(world)
    await hearing(world, "tilly", "Tell Tilly that all her sheep are safe", [
        "That makes seven! Take the [color=gold]lantern[/color], and this purse too.",
        "Let Hale look at that sword before you go under the hill. Nobody sells anything down there.",
    ])  # fmt: skip
    reward(world, coins=12)
    for hero in world.entities(Hero).tolist():
        lantern = Light("#ffd9a0", intensity=0.55, radius=8)
        world.spawn(Transform(), Parent(hero, (0, 2.2, 0.4)), lantern, CarriedOver())
    use = await hearing(world, "hale", "See what Hale has at his stall", ["Off to the vault? Then do not be thrifty."])
    world.get(use.hero, Hero).talk = world.start(shopping, world.get(use.hero, Hero))


@script
async def passing_the_machines(world: World) -> None:
    await reaching(world, "guard_hall", "Find the Ember")
    await beating(world, "Beat the guards", ["guards", "more guards"])
    set_goal(world, "Have all four cold lamps alight at once")
    await lighting_all(world)
    await opening(world, find_in_level(world, "first_gate"))
    plates = world.entities(Plate).tolist()
    set_goal(world, "Weigh both plates down", *plates)
    await until(lambda: all(plate.is_pressed for _, plate in world.each(Plate)))
    for plate in plates:
        world.remove(plate, Wanted)
    await opening(world, find_in_level(world, "second_gate"))
    await reaching(world, "past_the_blades", "Slip past the blades")
    slab, weight = find_in_level(world, "slab"), find_in_level(world, "weight")
    set_goal(world, "Strike the weight in time with its swing, to topple the slab", weight)
    await until(lambda: math3d.up(world.get(slab, Transform).rotation)[1] < 0.15)
    world.remove(weight, Wanted)
    world.emit(Cue("slam", world.get(slab, Transform).position))


@script
async def facing_the_warden(world: World) -> None:
    story, warden = world.resource(Story), find_in_level(world, "warden")
    await reaching(world, "arena", "Cross the pit")
    world.get(warden, Animator).play("Idle")
    await showing(world, "waking", "The Warden", [
        "Three hundred years I have kept the fire. Your people took it, to hang on a pole for fish.",
        "I sent my imps to fetch it home. If you would carry it out again, show me that you can hold it.",
    ])  # fmt: skip
    rouse(world, warden)
    set_goal(world, "Beat the Warden. Jump over its rings of fire")
    story.music = "battle"
    await first_of(next_event(Destroyed, entity=warden), guarding(world, warden))
    await until(lambda: is_beaten(world, "first helpers") and is_beaten(world, "second helpers"))
    story.music = "vault"
    world.add(find_in_level(world, "ember"), Usable("Take"))
    use = await going_to(world, "ember", "Take the Ember")
    world.despawn(use.entity)
    reward(world, coins=0)
    await say("The Warden", "It is... warmer in your hands than in mine. Go, then. Let it be seen.", player=use.player)


@script
async def lighting_the_lamp(world: World) -> None:
    world.remove(find_in_level(world, "square"), Tween)
    world.resource(Environment).hour = 18.6
    world.resource(Story).music = "village"
    for _, (_, health) in world.query(Hero, Health):
        health.hull = health.max_hull
    await reaching(world, "crossroads", "Carry the Ember to the lighthouse")
    await beating(world, "The last of the imps want it back", ["ambush"])
    await going_to(world, "lighthouse_door", "Light the lamp")
    world.remove(find_in_level(world, "beacon"), Hidden)
    world.remove(find_in_level(world, "fleet"), Hidden)
    world.add(find_in_level(world, "fleet"), Tween("Transform.position[0]", 14, seconds=14, relative=True))
    for _, (_, animator) in world.query(Villager, Animator):
        animator.play("Cheer")
    reward(world, coins=0)
    await showing(world, "ending", "Oda", [
        "There! One sail, two... all three of them, turning for home.",
        "Each spring we will carry the Ember down to the Warden for a night. It should not have had to ask.",
    ])  # fmt: skip


@script
async def preparing(world: World) -> None:
    wake(world, "", is_wanted=False)
    await showing(world, "opening", "", [
        "Every night for a hundred years, the lamp of Reedmere has brought its boats home across the lake.",
        "Last night it went out. Three boats are still on the water, and the sun is going down.",
    ])  # fmt: skip
    await hearing(world, "oda", "Speak to Oda, by the well", [
        "A traveller, and with a sword! Imps have carried off the [color=orange]Ember[/color] that burns in our lamp.",
        "Their tracks lead to the old vault under the hill. It is locked, and it is dark. Bram keeps the key.",
    ])  # fmt: skip
    world.add(find_in_level(world, "square"), Tween("Environment.hour", 17.4, seconds=420))
    await getting_the_key(world)
    await getting_the_lantern(world)
    world.add(find_in_level(world, "vault_door"), Usable("Unlock"))
    use = await going_to(world, "vault_door", "Follow the north road to the vault")
    world.remove(use.entity, Usable)


@script
async def telling(world: World) -> None:
    await entering(world, VILLAGE, at="road_in")
    if world.resource(Levels).current == VILLAGE:  # the editor may have put the vault in its place
        await preparing(world)
    world.resource(Story).music = "vault"
    await entering(world, VAULT, at="stairs")
    wake(world, "", is_wanted=False)
    await passing_the_machines(world)
    await facing_the_warden(world)
    await entering(world, VILLAGE, at="out_of_the_vault")
    world.add(find_in_level(world, "lighthouse_door"), Usable("Light the lamp"))
    await lighting_the_lamp(world)
    stats = world.stats
    lines = [
        ("Time", widgets.clock(world.time)),
        *((name.title(), str(stats[name])) for name in ("foes", "chests", "falls")),
    ]
    world.set_resource(Outcome("The lamp is lit", won=True, score=world.time, is_time=True, lines=lines, delay=0.2))
