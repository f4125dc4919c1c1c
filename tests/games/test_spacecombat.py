from types import SimpleNamespace

import numpy as np
import pytest

from engine import Actions, Body, Camera, Model, Playtest, Transform, load_mesh, math3d
from engine.ai import Brain, lay_route
from engine.collision import Collider, CollisionMesh, Contact, SolidMesh, raycast
from engine.kits.combat import Energy, Fired, Health, Hit, Homing, Projectile, Selection, WaveProgress, Weapon
from engine.kits.combat.arsenal import Arsenal
from engine.kits.flight import Cruise, CruisePilot
from engine.platform.gamepads import Gamepads
from engine.scene import ChaseCamera, OrbitCamera, Parent
from games.spacecombat import SpaceCombat
from games.spacecombat.cockpit import Gauge, in_cockpit
from games.spacecombat.data import ROCKS, WIRES
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.fracture import Fragment
from games.spacecombat.helm import Inset
from games.spacecombat.spawning import Player, spawn_raider
from tests.games.lazy import begun
from tests.games.lazy import play as play_out


class Range(Playtest):
    """The player at rest at the origin, facing -Z, with no rocks and no waves."""

    def __init__(self):
        super().__init__(SpaceCombat())
        self.data, self.ship = self.app.game.data, self.world.first(Player)
        self.world.despawn(self.world.entities(SolidMesh))
        self.world.resource(WaveProgress).delay = 1e9
        self.world.add(self.ship, Transform())
        self.own(Cruise).speed = 0.0

    def own(self, cls):
        return self.world.get(self.ship, cls)

    def raider(self, name, place, route=None):
        waypoint = lay_route(self.world, route or [np.add(place, (0, 0, -500))])[0]
        return spawn_raider(self.world, self.data, self.data.ships[name], np.array(place, float), waypoint)

    def dummy(self, place, name="reaver"):
        """A tough raider that neither flies nor fires."""
        ship = self.raider(name, place)
        self.world.remove(ship, Cruise, CruisePilot, Weapon)
        self.world.add(ship, Health(1e6, 1e6))
        return ship

    def select(self, group, name):
        while self.world.get(self.own(Arsenal).active(group), Weapon).kind != name:
            self.tap(f"switch_{group}")

    def collect(self, cls, ticks):
        return [event for _ in range(ticks) for event in self.step() or self.world.events(cls)]


@pytest.fixture
def play():
    return Range()


@pytest.mark.slow
def test_the_bot_finishes_the_mission():
    play = Playtest(SpaceCombat(), seed=4)
    play.app.stage.observe_from = 1 << 60
    assert play.autoplay(420).won
    assert all(play.world.stats[name] > 10 for name in ("shots", "missiles", "kills", "hits_taken"))


@pytest.mark.slow
def test_the_bot_wins_most_missions_and_the_flagship_costs_it_hull():
    def mission(seed):
        runner = begun(SpaceCombat(), seed)
        health, progress = runner.world.get(runner.world.first(Player), Health), runner.world.resource(WaveProgress)
        play_out(runner, 400, until=lambda: progress.number == 5)
        hulls = [health.hull]  # all through the fight, since a victory brings repairs
        outcome = play_out(runner, 300, until=lambda: hulls.append(health.hull))
        return outcome.won, min(hulls) < hulls[0]

    won, hurt = np.sum([mission(seed) for seed in range(6)], axis=0)
    assert won >= 4 and hurt >= 4


@pytest.mark.slow
def test_the_first_45_seconds_are_neither_empty_nor_fatal_with_hands_off():
    play = Playtest(SpaceCombat())
    play.app.stage.observe_from = 1 << 60
    assert play.until(lambda: play.world.stats["hits_taken"], 20)
    assert not play.until(lambda: play.world.get(play.world.first(Player), Health).hull <= 0, 45 - play.world.time)


def test_the_guns_differ_in_reach_and_in_damage():
    dealt = {}
    for gun in ("pulse", "scatter", "lance", "plasma"):
        for distance in (100, 1000):
            play = Range()
            target = play.dummy((0, 0, -distance))
            play.select("gun", gun)
            play.hold("gun")
            dealt[gun, distance] = sum(hit.damage for hit in play.collect(Hit, 120) if hit.target == target)
        assert play.own(Energy).level < 100 and play.world.stats["shots"] >= 3
    assert [gun for (gun, distance), damage in dealt.items() if distance == 1000 and damage] == ["lance"]
    assert min(dealt["plasma", 100], dealt["scatter", 100]) > dealt["pulse", 100] > dealt["lance", 100] > 0


@pytest.mark.parametrize(("missile", "count"), [("seeker", 1), ("swarm", 8), ("torpedo", 1)])
def test_missiles_home_on_the_selected_target(play, missile, count):
    play.dummy((-150, 0, -300))
    target = play.dummy((150, 60, -600))
    play.step()
    play.tap("next_target")
    play.select("missile", missile)
    play.tap("missile")
    assert len(play.world.rows(Homing)) == count and play.world.stats["missiles"] == 1
    assert [hit.target for hit in play.collect(Hit, 400)] == [target] * count


def test_a_shot_between_a_reavers_prongs_misses(play):
    reaver = play.dummy((0, 0, -200))
    assert raycast(play.world, (0, 50, -211), (0, -1, 0)) is None
    assert raycast(play.world, (8, 50, -211), (0, -1, 0)).entity == reaver


def test_the_tail_gun_fires_by_itself_and_only_behind(play):
    ahead, behind = play.dummy((0, 0, -120)), play.dummy((30, 40, 150))
    struck = {hit.target for hit in play.collect(Hit, 120)}
    assert behind in struck and ahead not in struck and play.world.stats["shots"] == 0


def test_shields_take_hits_first_and_come_back(play):
    health = play.own(Health)
    play.world.emit(Hit(play.ship, health.max_shield + 10))
    play.step(120)
    assert (health.shield, health.hull) == (0, health.max_hull - 10)
    assert play.until(lambda: health.shield == health.max_shield, 10) and health.hull == health.max_hull - 10


def test_a_raider_patrols_then_makes_passes_and_jinks_when_faced(play):
    raider = play.raider("reaver", (0, 0, -700), [(0, 0, -300), (0, 0, -1400)])
    states = []
    for _ in range(900):
        play.step()
        play.own(Transform).rotation = math3d.look_rotation(play.world.get(raider, Transform).position)
        states.append(play.world.get(raider, Brain).state)
    changes = [state for state, before in zip(states[1:], states) if state != before]
    assert changes[:4] == ["patrol", "attack", "break away", "jink"] and "attack" in changes[4:]
    assert play.world.stats["hits_taken"] > 3


def test_raiders_on_a_collision_course_miss_each_other(play):
    a, b = (play.raider("mauler", (x, 900, 0), [(-3 * x, 900, 0), (x, 900, 0)]) for x in (-150, 150))
    assert not play.collect(Contact, 420)
    assert play.world.get(a, Transform).position[0] > play.world.get(b, Transform).position[0]


@pytest.mark.parametrize(
    ("name", "weapon"), [("wasp", "needle"), ("stalker", "harpoon"), ("mauler", "mortar"), ("leviathan", "battery")]
)
def test_each_raider_hurts_with_its_own_weapon(play, name, weapon):
    play.raider(name, (0, 0, -480), [(0, 0, 0)])
    assert play.until(lambda: any(hit.weapon == weapon for hit in play.world.events(Hit)), 8)


def test_the_flagship_blocks_by_its_shape_and_a_crash_hurts(play):
    flagship = play.dummy((0, 0, -400), "leviathan")
    play.world.add(flagship, Transform((0, 0, -400), math3d.euler(np.pi / 2), 1.7))
    play.own(Cruise).speed = 150.0
    assert play.until(lambda: play.world.events(Contact), 4)
    gap = math3d.length(play.own(Transform).position - (0, 0, -400))
    assert 46 * 1.7 < gap < 90 * 1.7 < play.world.get(flagship, Collider).radius
    assert any(hit.target == play.ship and hit.source == flagship and not hit.weapon for hit in play.world.events(Hit))


@pytest.mark.parametrize(("above", "meet"), [(9, False), (0, True)])
def test_fighters_meet_by_their_shapes_and_not_their_spheres(play, above, meet):
    other = play.dummy((0, above, -120), "stalker")
    assert above < play.world.get(other, Collider).radius / 2
    play.own(Cruise).speed = 150.0
    contacts = play.collect(Contact, 60)
    assert bool(contacts) == meet == (play.world.get(other, Health).hull < 1e6 - 20)
    assert (play.own(Transform).position[2] < play.world.get(other, Transform).position[2]) != meet


def test_a_destroyed_fighter_leaves_its_pieces_which_tumble_and_go(play):
    play.world.emit(Hit(play.raider("reaver", (0, 0, -200)), 1e4))
    play.step(2)
    pieces = play.world.entities(Fragment).tolist()
    assert [play.world.get(piece, Model).mesh.endswith("reaver.glb") for piece in pieces] == [True] * 3
    before = play.world.get(pieces[0], Transform).rotation.copy()
    play.step(30)
    assert math3d.angle_between(before, play.world.get(pieces[0], Transform).rotation) > 0.5
    assert play.until(lambda: not len(play.world.rows(Fragment)), 4)


def test_asteroids_stop_ships():
    play = Playtest(SpaceCombat())
    world, ship = play.world, play.world.first(Player)
    rock = world.entities(SolidMesh, Body)[0]
    centre, radius = world.get(rock, Transform).position, world.get(rock, Collider).radius
    world.add(ship, Transform(centre + (0, 0, radius + 12)))
    assert play.until(lambda: any(contact.other == rock for contact in world.events(Contact)), 3)


def test_clearing_a_wave_repairs_and_rearms_and_brings_the_next():
    play = Playtest(SpaceCombat())
    world, ship = play.world, play.world.first(Player)
    play.step(30)
    play.tap("missile")
    world.get(ship, Health).hull = 100.0
    for raider in world.entities(Dogfighter).tolist():
        world.emit(Hit(raider, 1e4, ship))
    assert play.until(lambda: world.resource(WaveProgress).number == 2, 4)
    assert world.get(ship, Health).hull == pytest.approx(100 + 0.35 * 260) and world.stats["kills"] == 4
    assert world.get(world.get(ship, Arsenal).active("missile"), Weapon).ammo == 6


def test_a_lost_ship_flies_on_unarmed_and_ignored_or_starts_again(play):
    raider = play.raider("stalker", (0, 0, -400))
    play.step(20)
    play.world.emit(Hit(play.ship, 1e4))
    play.step(10)
    play.hold("gun", "missile", "accelerate")
    assert not play.collect(Fired, 240) and play.world.get(raider, Brain).state == "patrol"
    assert play.own(Transform).position[2] < -200 and not play.outcome
    play.hold()
    play.press("enter")
    assert play.screen == "Ship lost" and play.outcome.score is None
    play.choose("Play again")
    assert play.world.get(play.world.first(Player), Health).hull > 0


def test_a_ship_that_leaves_the_field_turns_back(play):
    play.own(Transform).position, play.own(Cruise).speed = (0, 0, -2700), 150.0
    assert not play.until(lambda: math3d.length(play.own(Transform).position) > 3000, 8)


def test_the_hud_and_the_debug_camera_tell_of_the_target(play):
    play.dummy((100, 0, -1300), "wasp"), play.dummy((0, 0, -900))
    play.step(5)
    assert {"Reaver", "900 m away", "Pulse cannon", "Seeker", "SHIELD", "HULL", "ENERGY", "SPEED"} <= set(play.texts())
    play.press("num_5")
    assert "Reaver: patrol" in play.texts()
    inset = play.app.canvas.views[1]
    assert inset.camera.magnify == 2 and inset.project(np.array([50, 0, -1100]))[0] == pytest.approx((256, 266), abs=1)
    solid = np.array(play.screenshot())[130:400, 30:480]
    play.press("0")
    assert (np.array(play.screenshot())[130:400, 30:480] != solid).any()
    assert play.world.get(play.world.first(Inset), Camera).layers & WIRES


def test_the_mouse_steers_from_the_start_by_its_sensitivity_until_it_is_switched_off(play):
    def turn_after(right, up):
        play.app._router.move_mouse(right, up, play.app.comfort)
        play.step(2)
        turn = play.own(Cruise).turn[:2].copy()
        play.tap("left")  # a key centres the stick
        assert not play.own(Cruise).turn.any()
        return turn

    play.step()
    assert play.app.capture_mouse and "Steer with the mouse" in play.texts()
    assert turn_after(0.01, 0) == pytest.approx((0, 0))
    assert turn_after(0, 0.235) == pytest.approx((0.5, 0), abs=0.01)
    assert turn_after(3, 0) == pytest.approx((0, -1))
    play.app.comfort.mouse_sensitivity, play.app.comfort.inverts_mouse = 2.0, True
    assert turn_after(0, 0.1175) == pytest.approx((-0.5, 0), abs=0.01)
    play.press("z")
    assert turn_after(3, 0) == pytest.approx((0, 0)) and not play.app.capture_mouse


def test_the_keys_are_w_a_s_d_and_the_originals_are_a_preset(play):
    actions = "accelerate", "strafe_left", "decelerate", "strafe_right", "roll_left", "roll_right", "switch_missile"
    for preset, keys in (("", "wasdqex"), ("original", "iqkeadn")):
        play.app.controls.preset = preset
        assert "".join(play.app.controls.inputs(action)[0] for action in actions) == keys


def test_the_cockpit_turns_with_the_ship_and_a_lost_ship_is_seen_from_outside(play):
    def eye():
        pose, camera = play.own(Transform), play.world.get(play.world.first(ChaseCamera), Transform)
        return math3d.unrotate(pose.rotation, camera.position - pose.position)

    play.press("v")
    play.hold("up", "roll_left", "accelerate")
    play.step(30)
    assert eye() == pytest.approx(play.data.player.cockpit, abs=1e-6)
    play.world.emit(Hit(play.ship, 200 + 260 / 2))
    play.step(2)
    shield, hull, energy, _ = (link.scale[0] for _, (_, link) in play.world.query(Gauge, Parent))
    assert (shield / energy, hull / energy) == pytest.approx((0, 0.5), abs=0.01)
    play.world.emit(Hit(play.ship, 1e4))
    play.step(3)
    assert eye()[2] > 25 and not len(play.world.rows(Gauge))


def test_a_flight_starts_as_the_options_say():
    world = Playtest(SpaceCombat(), mouse=False, cockpit=True).world
    assert in_cockpit(world) and not world.get(world.first(Player), Player).mouse


def test_a_gamepad_drives_every_action(play):
    class Controller:
        def open(self): ...
        def push_handlers(self, handlers): ...

    pads, pad, used = Gamepads(play.app.feed, print), Controller(), set()
    pads.connect(pad)
    world, eye = play.world, play.world.first(Inset)

    def change(kind, name, read, x=0, y=0):
        """By how much a reading changes while a control is held."""
        readings = [read()]
        for on in (1, 0):
            way = SimpleNamespace(x=x * on, y=y * on)
            match kind:
                case "stick":
                    pads.on_stick_motion(pad, name, way)
                case "dpad":
                    pads.on_dpad_motion(pad, way)
                case "trigger":
                    pads.on_trigger_motion(pad, name, on)
                case _:
                    (pads.on_button_release, pads.on_button_press)[on](pad, name)
            play.step(12)
            used.update(world.resource(Actions).now)
            readings.append(read())
        return readings[1] - readings[0]

    def local(field, axis):
        return lambda: math3d.unrotate(play.own(Transform).rotation, getattr(play.own(Body), field))[axis]

    for sign in (1, -1):
        assert sign * change("stick", "leftstick", local("spin", 0), y=sign) > 0.5
        assert sign * change("stick", "leftstick", local("spin", 1), x=sign) < -0.5
        assert sign * change("dpad", "", local("spin", 2), x=sign) < -0.5
        assert sign * change("stick", "rightstick", local("velocity", 0), x=sign) > 5
        assert sign * change("stick", "rightstick", local("velocity", 1), y=sign) > 5
        assert sign * change("dpad", "", lambda: play.own(Cruise).speed, y=sign) > 10
    near, far = play.dummy((0, 900, 0)), play.dummy((0, 1200, 0))
    play.step()
    assert change("button", "a", lambda: play.own(Selection).entity) == far - near
    assert change("button", "b", lambda: play.own(Selection).entity) == near - far
    assert change("trigger", "righttrigger", lambda: len(world.rows(Projectile))) == 2
    assert change("trigger", "lefttrigger", lambda: len(world.rows(Homing))) == 1
    assert change("button", "rightshoulder", lambda: play.own(Arsenal).selected.get("gun", 0)) == 1
    assert change("button", "leftshoulder", lambda: play.own(Arsenal).selected.get("missile", 0)) == 1
    assert change("button", "y", lambda: int(world.get(eye, Camera).active)) == 1
    orbit = world.get(eye, OrbitCamera)
    for sign, click in ((1, "leftstick"), (-1, "rightstick")):
        assert sign * change("stick", "rightstick", lambda: orbit.yaw, x=sign) > 0
        assert sign * change("stick", "rightstick", lambda: orbit.pitch, y=sign) < 0
        assert sign * change("button", click, lambda: orbit.distance) > 0
    assert change("button", "x", lambda: int(world.get(eye, Inset).meshes)) == 1 and not in_cockpit(world)
    world.emit(Hit(play.ship, 1e4))
    play.press("pad:y", "pad:back")
    assert play.screen == "Quit?"
    play.press("pad:b", "pad:x")
    for_the_mouse = {"mouse", "mouse_up", "mouse_down", "mouse_left", "mouse_right"}
    assert play.screen == "Ship lost" and used | {"quit"} == set(play.app.controls.bindings) - for_the_mouse


def test_every_ship_has_all_five_maps_and_a_simple_collision_shape(play):
    for kind in play.data.ships.values():
        model, shape = load_mesh(kind.model), load_mesh(CollisionMesh.beside(kind.model).mesh)
        maps = [f"{name}_map" for name in ("diffuse", "specular", "normal", "emission", "reflection")]
        assert any(all(getattr(part.material, name) for name in maps) for part in model.parts)
        assert len(shape.triangles) < len(model.triangles) / 5


def test_a_real_window_flies_and_fires(desktop):
    desktop.start("games.spacecombat")
    desktop.expect("Space Combat")
    desktop.keys("Down", "Return")
    desktop.expect("")
    desktop.wait(lambda: np.array(desktop.picture()).mean() > 8, "the fade to end")
    desktop.keys("m", "KP_Begin", "Left")
    desktop.hold("space", seconds=1)  # so that some ticks run before `sync` pauses the game
    desktop.xdo("mousemove_relative", 60, 0)
    desktop.sync()
    desktop.keys("Escape")
    desktop.expect("Paused")
    stats = desktop.finish()["stats"]
    assert stats["shots"] >= 1 and stats["missiles"] == 1


def test_the_chase_camera_stays_out_of_a_rock_and_lets_out_again():
    play = Range()
    eye = play.world.get(play.world.first(ChaseCamera), Transform)
    rock = play.world.spawn(Transform((0, 12, 33)), Collider(10, layers=ROCKS))
    play.step(5)
    assert math3d.length(eye.position - (0, 12, 33)) > 12
    play.world.despawn(rock)
    play.step(120)
    assert math3d.length(eye.position - play.own(Transform).position) > 34
