"""Records what a release promises: its names, its manual's programs, and a stored file of each kind from each game.

Run it from the root of the release's own checkout, with that folder on the path:

    PYTHONPATH=. python PATH/TO/tests/release/record.py
"""

import importlib
import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from surface import describe
from yard import fill_yard, new_yard

from engine import Game, Playtest, Transform
from engine.kits.tiles.editor.keeper import Keeper
from engine.navigation import NavMesh
from engine.runner import Round
from engine.runner.envelope import write_file
from engine.version import VERSION
from tools import pictures, supported

GAMES = ("krk", "squad", "spacecombat", "rally", "crawl")
OPTIONS = {"rally": {"mode": "trial", "laps": 1}}
REPLAY_FLAGS = {"rally": ["--mode", "versus"]}
PAGES = ("README", "coming-from", "tiles", "driving", "world")  # those with a program, besides the guides


def new_game(name):
    exported = vars(importlib.import_module(f"games.{name}")).values()
    return next(cls for cls in exported if isinstance(cls, type) and issubclass(cls, Game))()


def record_names(file):
    names = {}
    for module in supported.modules():
        for name in module.__all__:
            names[f"{module.__name__}:{name}"] = describe(getattr(module, name))
    lines = [f"{json.dumps(name)}: {json.dumps(description)}" for name, description in sorted(names.items())]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_manual(folder):
    """Only the blocks of code of each page."""
    folder.mkdir()
    for name in (*pictures.GUIDES, *PAGES, "tutorial"):
        page = Path("README.md" if name == "README" else f"docs/{name}.md")
        blocks = re.findall(r"```\w+\n.*?```", page.read_text("utf-8"), re.DOTALL)
        (folder / f"{name}.md").write_text("\n\n".join(blocks) + "\n", "utf-8")


def play_by_the_bots_keys(play, until):
    """As a player would, so that the game stores what is won."""
    keys = play.app.game.bot()
    while not until():
        play.app.step(1, keys(play.world))


def record_a_round(name, folder):
    flags = ["--headless", "--autoplay", "--seed", "3", "--ticks", "420", "--record", str(folder / "bot.replay")]
    new_game(name).main(flags + REPLAY_FLAGS.get(name, []))

    play = Playtest(new_game(name), seed=3, folder=folder, **OPTIONS.get(name, {}))
    play_by_the_bots_keys(play, lambda: play.world.tick == 420)
    play.app.save()
    controls = play.app.controls
    controls.rebind(list(controls.bindings)[-1], "num_7")
    play.app.preferences.settings.volumes.music = 0.25
    play.app.save_settings()
    play_by_the_bots_keys(play, lambda: play.screen)  # the results, which enter the score and store any ghost


def record_a_campaign(name, folder):
    """Two stages, and seven seconds of the third. Rally goes on until a car has been won."""
    play = Playtest(game := new_game(name), seed=3, folder=folder, menus=True, difficulty="easy")
    stages = 0
    while stages < 2 or (name == "rally" and not (folder / "garage.json").exists()):
        play.app.campaign.resume(brief=False)
        play_by_the_bots_keys(play, lambda: play.screen)
        stages += 1
    play.app.runner.recording = []
    play.app.campaign.resume(brief=False)
    play_by_the_bots_keys(play, lambda: play.world.tick == 420)
    play.app.save("named-middle")
    write_replay(folder / "stage.replay", play)
    (folder / "label.txt").write_text(game.progress_label(), "utf-8")


def record_an_adventure(folder):
    """Crawl's own saves, from its second map."""
    play = Playtest(game := new_game("crawl"), seed=3, folder=folder, hero="ranger", name="Ylva", difficulty="easy")
    play_by_the_bots_keys(play, lambda: play.world.stats["maps_cleared"])
    end = play.world.tick + 420
    play_by_the_bots_keys(play, lambda: play.world.tick == end)
    game.saves.save(game.rules)
    play.app.runner.leave()


def record_a_match(name, folder):
    play = Playtest(game := new_game(name), seed=3)
    play.app.runner.recording = []
    play.app.runner.begin(Round(3, {}, players=["Ada", "Ben"]))
    bots = {player: game.bot_for(player) for player in (1, 2)}
    play.app.runner.players = bots if game.max_players > 1 else {1: bots[1]}
    play.step(300)
    write_replay(folder / "match.replay", play)


def write_replay(path, play):
    write_file(path, play.app.game.name, play.app.runner.replay())


def record_the_editor(folder):
    """A campaign, and a change to its map that was never saved."""
    with tempfile.TemporaryDirectory() as player:
        game = new_game("crawl")
        game.editing = folder / "campaign.toml"
        draft = Playtest(game, menus=True, folder=player).app.screens.top.draft
        draft.save()
        keeper = Keeper(draft)
        draft.remember()
        draft.map.properties["title"] = "Never saved"
        draft.settle()
        keeper.update(2.0)


def record_the_yard(folder):
    world = new_yard()
    fill_yard(world)
    for _ in range(45):
        world.step()
    (folder / "yard.snapshot").write_bytes(world.snapshot())
    world.resource(NavMesh).save(folder / "yard.navmesh")
    for _ in range(90):
        world.step()
    np.save(folder / "places.npy", world.columns(Transform).position[: len(world)])
    new_game("squad").main(["--headless", "--autoplay", "--ticks", "5", "--trace", str(folder / "squad.trace")])


if __name__ == "__main__":
    target = Path(__file__).parent / VERSION
    for part in ("world", "editor"):
        (target / part).mkdir(parents=True)
    record_names(target / "names.json")
    record_manual(target / "manual")
    record_the_yard(target / "world")
    record_the_editor(target / "editor")
    for source in (Path("examples"), Path("engine/commands/template")):
        left_out = shutil.ignore_patterns("__pycache__", "*.md", ".github", ".gitignore", "agents")
        shutil.copytree(source, target / source.name, ignore=left_out)
    for game in GAMES:
        record_a_round(game, target / "files" / game)
        if game == "crawl":
            record_an_adventure(target / "campaigns" / game)
        else:
            record_a_campaign(game, target / "campaigns" / game)
            record_a_match(game, target / "files" / game)
    for track in ("canada", "england", "nigeria", "maple_creek"):
        shutil.copy(f"assets/rally/tracks/{track}.toml", target / "files" / "rally")
    for litter in [*target.rglob(".lock"), *target.rglob("*.previous")]:
        litter.unlink()
