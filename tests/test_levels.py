import gc
import threading
import tracemalloc
from dataclasses import dataclass, field

import pytest
from PIL import Image

from engine import App, Body, Camera, EngineError, Entity, Model, Transform, World, script, system
from engine.animation import Tween, TweenPlugin, tween_end
from engine.collision import raycast
from engine.content import images
from engine.levels import (
    CarriedOver,
    InLevel,
    LevelEntered,
    LevelPlugin,
    Levels,
    add_level,
    change_level,
    drop_level,
    files,
    find_in_level,
)
from engine.navigation import NavMesh
from engine.physics import Physics, static_triangles
from engine.scene import Environment, Parent
from engine.scripts import Answer, Dialogue, all_of, next_event, say, wait

PREFABS = '[block]\nModel.mesh = "cube"\nCollisionMesh = true\nRigidBody.kind = "static"\n'
LEVEL = """prefabs = ["prefabs.toml"]
environment = {{ exposure = {number}, skybox = "{name}.png" }}
navigation = {{}}

[entities]
floor = {{ like = "block", Transform = {{ position = [0, -0.5, 0], scale = [12, 1, 6] }} }}
start = {{ Transform.position = [{number}, 0, 0], angles = [90, 0, 0] }}
lever = {{ Lever.opens = "floor", children.knob.Transform.position = [0, 1, 0] }}
"""
WALL = 'wall = { like = "block", Transform = { position = [0, 1.5, 0], scale = [1, 3, 6] } }\n'


@dataclass
class Lever:
    opens: Entity
    pulled_by: list[int] = field(default_factory=list)


@dataclass
class Bell:
    pass


@pytest.fixture
def app(tmp_path):
    (tmp_path / "prefabs.toml").write_text(PREFABS)
    for number, name in enumerate(["hall", "yard"], 1):
        (tmp_path / f"{name}.toml").write_text(LEVEL.format(name=name, number=number) + WALL * (name == "hall"))
        Image.new("RGB", (256, 128), (number, 0, 0)).save(tmp_path / f"{name}.png")
    app = App(size=(32, 32), headless=True, quality="low", asset_folders=[tmp_path], max_entities=256)
    app.add(LevelPlugin(components=[Lever]), Physics())
    app.world.spawn(Transform((0, 9, 9)), Camera(), CarriedOver())
    change_level(app.world, "hall.toml")
    return app


def crosses(world):
    return world.resource(NavMesh).find_path((-5, 0, 0), (5, 0, 0)) is not None


def test_a_system_changes_level_with_its_sky_its_mesh_and_what_is_carried(app):
    @system
    def leaving(world: World):
        if world.tick == 2:
            change_level(world, "yard.toml", at="start")

    world, entered = app.world, []
    app.add(leaving)
    hero = world.spawn(Transform(), CarriedOver())
    sword, litter = world.spawn(Transform(), Parent(hero, (0, 1, 0))), world.spawn(Transform(), Model())
    assert not crosses(world) and raycast(world, (-3, 1, 0), (1, 0, 0))
    for _ in range(5):
        world.restore(world.snapshot())
        app.step()
        entered += [(world.tick, event.level) for event in world.events(LevelEntered)]
    assert entered == [(1, "hall.toml"), (4, "yard.toml")]
    assert crosses(world) and not raycast(world, (-3, 1, 0), (1, 0, 0)) and world.resource(Environment).exposure == 2
    assert world.get(sword, Transform).position == pytest.approx((2, 1, 0)) and not world.has(litter, Model)
    assert world.get(find_in_level(world, "lever"), Lever).opens == find_in_level(world, "floor")


@pytest.mark.parametrize("remember", [True, False])
def test_a_level_that_was_left_is_found_as_it_was_or_new(app, remember):
    @script
    async def counting(world, lever):
        while True:
            await next_event(Bell)
            lever.pulled_by.append(world.tick)

    world = app.world
    lever, litter = find_in_level(world, "lever"), world.spawn(Transform(), Body(velocity=(60, 0, 0)))
    world.get(lever, Lever).pulled_by.append(litter)
    world.despawn(find_in_level(world, "wall"))
    world.start(counting, world.get(lever, Lever), owner=lever)
    for level in ("yard.toml", "hall.toml"):
        change_level(world, level, remember=remember)
        world.restore(world.snapshot())
        world.emit(Bell())
        app.step(3)
    assert crosses(world) == world.alive(litter) == remember
    assert world.get(find_in_level(world, "lever"), Lever).pulled_by == ([litter, 3] if remember else [])
    assert not remember or world.get(litter, Transform).position[0] == pytest.approx(3)


def test_checkpoints_share_a_level_that_is_away_and_each_brings_it_back_as_it_was(app):
    world, lever = app.world, find_in_level(app.world, "lever")
    change_level(world, "yard.toml")
    kept, checkpoint = world.resource(Levels).put_away["hall.toml"], world.checkpoint()
    for height in (5.0, 6.0):
        change_level(world, "hall.toml")
        assert world.get(lever, Transform).position[1] == 0 and world.get(lever, Lever).pulled_by == []
        world.get(lever, Transform).position[1] = height
        world.get(lever, Lever).pulled_by.append(height)
        world.restore(checkpoint)
    assert world.resource(Levels).put_away["hall.toml"] is kept


def test_a_level_can_be_left_while_a_field_has_no_value_yet(app):
    @dataclass
    class Quest:
        reward: str = field(init=False)

    app.world.set_resource(Quest())
    change_level(app.world, "yard.toml")
    assert list(app.world.resource(Levels).remembered) == ["hall.toml"]


def test_a_component_that_the_program_holds_is_the_entitys_own_again(app):
    pose = app.world.get(lever := find_in_level(app.world, "lever"), Transform)
    for level in ("yard.toml", "hall.toml"):
        change_level(app.world, level)
    pose.position[1] = 4
    assert app.world.get(lever, Transform).position[1] == 4


def test_what_is_brought_along_and_left_belongs_to_that_level(app):
    world = app.world
    world.add(lever := find_in_level(world, "lever"), CarriedOver())
    change_level(world, "yard.toml")
    world.remove(lever, CarriedOver)
    present = []
    for level in ("hall.toml", "yard.toml"):
        change_level(world, level)
        present.append(world.has(lever, Lever))
    assert present == [False, True]


@pytest.mark.parametrize("state_of", [World.snapshot, World.checkpoint])
def test_all_stands_still_for_a_level_that_is_away(app, state_of):
    @script
    async def talking(world, lever):
        pose = world.get(lever, Transform)
        await all_of(say("Lever", "Pull me"), wait(0.1))
        pose.position[1] = 7

    @script
    async def watching(world, lever):
        await tween_end(lever)
        world.stats["ended at"] = world.tick

    def play(ticks):
        for _ in range(ticks):
            state = state_of(world)
            world.step()
            world.restore(state)
            world.step()

    world = app.world
    app.add(TweenPlugin())
    world.add(lever := find_in_level(world, "lever"), Tween("Transform.position[0]", 1, seconds=0.1))
    world.start(talking, lever, owner=lever)
    world.start(watching, lever)
    change_level(world, "yard.toml")
    world.add(lever, Lever(0, [5]))
    play(30)
    assert world.resource(Dialogue).line_for(1) is None
    change_level(world, "hall.toml")
    world.emit(Answer(world.resource(Dialogue).line_for(1).number))
    play(5)
    assert world.get(lever, Transform).position[1] == 0
    play(2)
    assert world.get(lever, Transform).position.tolist() == [1, 7, 0]
    assert (world.stats["ended at"], world.get(lever, Lever).pulled_by) == (36, [5])


def test_a_level_is_added_and_dropped_beside_another(app):
    world, before = app.world, len(app.world)
    add_level(world, "yard.toml")
    tagged = world.spawn(Transform(), InLevel("yard.toml"))
    assert list(world.resource(Levels).present) == ["hall.toml", "yard.toml"]
    drop_level(world, "hall.toml")
    assert crosses(world) and world.resource(Environment).exposure == 1
    add_level(world, "hall.toml")
    drop_level(world, "yard.toml", remember=False)
    assert not crosses(world) and not world.alive(tagged) and len(world) == before


def test_a_script_waits_for_its_change_and_a_rollback_takes_it_back(app):
    @script
    async def travelling(world):
        await wait()
        change_level(world, "yard.toml")
        entered = await next_event(LevelEntered, level="yard.toml")
        world.stats[entered.level] += 1

    world, hashes = app.world, []
    world.start(travelling)
    start = world.checkpoint()
    for _ in range(2):
        world.restore(start)
        app.step(4)
        hashes.append(world.state_hash())
    assert world.stats == {"yard.toml": 1} and hashes[0] == hashes[1]


def test_what_no_level_uses_is_freed_and_many_changes_leave_memory_flat(app):
    def traced_after(changes):
        for n in range(changes):
            change_level(app.world, ["yard.toml", "hall.toml"][n % 2], remember=n % 4 < 2)
            app.frame(1 / 60)
        gc.collect()
        return tracemalloc.get_traced_memory()[0], len(app.world), len(app.display.gpu._textures)

    traced_after(4)
    tracemalloc.start()
    try:
        (early, *counts), (late, *later_counts) = traced_after(8), traced_after(100)
    finally:
        tracemalloc.stop()
    assert late - early < 100_000 and counts == later_counts
    with app.world.assets:
        assert list(images.files) == ["hall.png"]


def test_a_window_reads_the_files_on_another_thread_and_runs_no_tick_meanwhile(app, monkeypatch):
    @system
    def leaving(world: World):
        if world.tick == 0:
            change_level(world, "yard.toml")

    threads, go_on, parsed = [], threading.Event(), files._parsed

    def slowly(*arguments):
        threads.append(threading.get_ident())
        go_on.wait(9)
        return parsed(*arguments)

    monkeypatch.setattr(files, "_parsed", slowly)
    app.add(leaving)
    app.display  # noqa: B018 - opened while it has no window
    app.headless = False
    app.step(20)
    assert (app.screens.top.name, app.world.tick) == ("Loading", 1)
    go_on.set()
    while app.screens.top:
        app.step()
    assert (app.world.tick, app.world.resource(Levels).current) == (2, "yard.toml")
    assert len(threads) == 1 and threads != [threading.get_ident()]
    gc.unfreeze()


@pytest.mark.parametrize(
    ("text", "at", "words"),
    [
        ("[entitys]", "", "unknown key 'entitys'; did you mean 'entities'"),
        ("[entities.a]\nLevr = true", "", "a: 'Levr' is not a known component"),
        ("[entities.a]\nLever.opens = 'b'", "", "unknown node 'b'"),
        ("[entities.gate]", "gat", "no entity 'gat' to arrive at: did you mean 'gate'"),
        ("[environment]\nskybox = 'gone.png'", "", "gone.png: no such file"),
        ("version = 2", "", "version is 2"),
        ("prefabs = 'prefabs.toml'", "", "prefabs"),
    ],
)
def test_a_mistake_names_the_file_and_changes_nothing(app, tmp_path, text, at, words):
    (tmp_path / "bad.toml").write_text(text)
    before = app.world.state_hash()
    with pytest.raises(EngineError, match=rf"bad\.toml.*{words}"):
        change_level(app.world, "bad.toml", at=at)
    assert app.world.state_hash() == before


def test_a_file_as_people_save_it_gives_the_same_level(app, tmp_path):
    text = (tmp_path / "yard.toml").read_text().replace("[entities]", "\n[Entities]").replace("prefabs =", "PREFABS =")
    (tmp_path / "odd.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    change_level(app.world, "odd.toml")
    assert crosses(app.world) and len(app.world.rows(InLevel)) == 4


def test_what_has_been_despawned_in_this_tick_is_not_baked(app):
    @system
    def clearing(world: World):
        world.despawn(find_in_level(world, "wall"))
        world.set_resource(NavMesh.bake(static_triangles(world)))

    app.add(clearing)
    app.step()
    assert crosses(app.world)


def test_an_empty_file_is_not_taken_for_a_level(tmp_path):
    (tmp_path / "a.toml").write_text("\n")
    world = World(max_entities=8)
    world.add_plugins(LevelPlugin())
    with pytest.raises(EngineError, match=r"a\.toml: it is empty"):
        change_level(world, str(tmp_path / "a.toml"))


@pytest.mark.parametrize("remember", [True, False])
def test_a_tween_outlasts_the_level_of_the_entity_that_it_moves(app, remember):
    world = app.world
    app.add(TweenPlugin())
    mover = world.spawn(Tween("Transform.position[1]", 5, seconds=0.1, entity=find_in_level(world, "start")))
    world.step()
    drop_level(world, "hall.toml", remember=remember)
    for _ in range(10):
        world.step()
    assert not world.has(mover, Tween)


def test_a_level_that_is_forgotten_while_away_loses_its_entities_and_is_spawned_anew(app):
    world = app.world
    hall = world.entities(InLevel)
    world.get(find_in_level(world, "lever"), Lever).pulled_by.append(7)
    change_level(world, "yard.toml")
    yard = world.entities(InLevel)
    world.step()
    assert world.alive(hall).tolist() == [True] * 5  # floor, start, lever, knob and wall
    drop_level(world, "hall.toml", remember=False)
    world.step()
    assert not world.alive(hall).any() and world.alive(yard).tolist() == [True] * 4
    change_level(world, "hall.toml")
    anew = set(world.entities(InLevel).tolist())
    assert len(anew) == 5 and anew.isdisjoint(hall.tolist())
    assert world.get(find_in_level(world, "lever"), Lever).pulled_by == []
