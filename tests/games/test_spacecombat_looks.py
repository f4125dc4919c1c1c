"""Space Combat's wrecks, its HUD at the largest text, and its ending."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine import Model, Playtest, Transform, load_mesh
from engine.content import meshes
from engine.kits.combat import Hit, Selection, WaveProgress
from games.spacecombat import SpaceCombat
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.fracture import Fragment, cut
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.state import MissionState
from tests.games.lazy import begun, holding, play, slow


def area(triangles):
    a, b, c = triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def test_the_pieces_of_a_ship_add_up_to_it_and_keep_its_pictures():
    ship, centres = load_mesh("spacecombat/mauler.glb"), [(0, 0, -13), (7, 1, 5), (-7, -1, 7), (0, 900, 0)]
    *pieces, nothing = cut(ship, centres)
    assert nothing is None and sum(area(piece.triangles) for piece in pieces) == pytest.approx(area(ship.triangles))
    plating = next(part.material.diffuse_map for part in ship.parts if part.material.diffuse_map)
    for number, piece in enumerate(pieces):
        distances = cdist(piece.triangles.reshape(-1, 3) + centres[number], centres)
        assert (distances[:, number] <= distances.min(axis=1) + 1e-4).all()
        assert any(part.material.diffuse_map is plating and part.uvs.any() for part in piece.parts)


def test_the_flagship_breaks_into_pieces_that_stay_and_its_escort_jumps_away():
    runner = begun(SpaceCombat(), 0)
    world = runner.world
    world.resource(WaveProgress).number = 4
    play(runner, 0.5, holding())
    flagship = next(ship for ship, bounty in world.each(Bounty) if bounty.label == "Leviathan")
    world.emit(Hit(flagship, 1e5, world.first(Player)))
    play(runner, 1, holding())
    assert len(world.rows(Dogfighter)) == 4 and not (runner.outcome or len(world.rows(Fragment)))
    assert play(runner, 6, holding()).won and not len(world.rows(Dogfighter))

    def spread():
        return np.ptp(world.columns(Transform).position[world.rows(Fragment)], axis=0).sum()

    before = spread()
    for _ in range(120):
        runner.step({})
    assert spread() > before + 50
    with runner.assets:
        shown = sum(area(meshes(model.mesh).triangles) for _, (_, model) in world.query(Fragment, Model))
        assert shown == pytest.approx(area(meshes("spacecombat/leviathan.glb").triangles), rel=1e-4)


def assert_readable(test, draw):
    """At 960x540, with the two largest sizes of text."""
    canvas = test.app.canvas
    for canvas.text_size in (1.4, 1.5):
        for _ in range(2):  # so that nothing is kept from the other size
            canvas.begin((960, 540), canvas.views)
        with test.world.assets:
            draw(canvas)
        texts = [(text, box) for text, box in canvas.texts if text]
        for text, box in texts:
            assert canvas.window.contains(box.at("top left")) and canvas.window.contains(box.at("bottom right")), text
            assert "…" not in text
        for (one, a), (other, b) in itertools.combinations(texts, 2):
            assert min(a.overlap(b).w, a.overlap(b).h) <= 1, (one, other)
    return {text for text, _ in texts}


@pytest.mark.parametrize("mission", [None, 1, *map(slow, (0, 2, 3, 4, 5, 6))])
def test_the_hud_holds_with_the_largest_text(mission):
    test = Playtest(SpaceCombat(), size=(960, 540), progress=None if mission is None else {"mission": mission})
    world, game = test.world, test.app.game
    test.step(20)
    if mission is not None:
        world.resource(MissionState).began -= 30
    if mission == 0:
        world.resource(MissionState).deadline = 0.0  # on to the drones, so as to have a target
    test.step(20)
    test.texts()

    def draw(canvas):
        game.hud(canvas, world)
        test.app.preferences.teacher.draw(canvas)

    assert {"SHIELD", "HULL", "Pulse cannon"} <= assert_readable(test, draw)
    target = world.get(world.first(Player), Selection).entity
    world.get(target, Bounty).label = "Shield generator"  # the longest name
    if mission is None:
        world.resource(WaveProgress).number = 5  # and the longest announcement
    else:
        world.resource(MissionState).began = world.time - 1
    assert "Shield generator" in assert_readable(test, draw)


def test_the_ending_shows_the_flagship_in_pieces_and_leads_to_the_title():
    test = Playtest(SpaceCombat(), size=(96, 54), menus=True, progress={"mission": 6, "score": 12000})
    with test.world.assets:
        test.app.screens.push(ending := test.app.game.ending())
    shown = [model.mesh for _, model in ending.backdrop.each(Model) if "leviathan" in model.mesh]
    assert len(shown) == 8 and "spacecombat/leviathan.glb" not in shown
    test.press("enter", "enter", "enter")
    ending.update(2.0)
    assert {"THE BELT IS QUIET", "Thank you for flying."} <= assert_readable(test, ending.draw)
    test.press("enter")
    assert test.screen == "Space Combat"
