"""`python -m tools.crawl.stills` takes the pictures of Crawl's page, and its cover."""

import shutil
import tempfile
from pathlib import Path

from PIL import Image

from engine import Playtest
from engine.content import ASSETS
from games.crawl import Crawl
from games.crawl.bosses import Mark
from games.crawl.combat import Combatant
from games.crawl.spawning import Hero

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
SIZE = (1280, 720)


def _boss_fight(name: str, hero: str, boss: str) -> Playtest:
    """The bot plays a map until its boss has marked the floor."""
    play = Playtest(Crawl(), seed=1, size=SIZE, quality="high", hero=hero, map=name)
    world, stage = play.world, play.app.stage
    stage.observe_from = 1 << 60
    play.app.runner.autoplay = True
    play.until(lambda: boss in world.get(world.first(Hero), Hero).met, 600)
    stage.observe_from = 0
    play.step(200)
    play.until(lambda: sum(mark.by == boss and mark.age > 0.4 for _, mark in world.each(Mark)) > 3, 30)
    if not any(one.kind == boss for _, one in world.each(Combatant)):
        raise SystemExit(f"the bot's fight with {boss} was over too soon for a picture")
    return play


def _editor() -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        game = Crawl()
        game.editing = Path(shutil.copytree(ASSETS / "crawl", Path(folder) / "crawl")) / "campaign.toml"
        play = Playtest(game, menus=True, size=SIZE, quality="high")
        for key, ticks in (("right", 11), ("down", 7)):  # to the middle of the map
            play.app.feed(key, 1)
            play.app.step(ticks)
            play.app.feed(key, 0)
        play.app.point(0.5, 0.5)
        return play.screenshot()


def main() -> None:
    play = _boss_fight("mere", "fighter", "jarl")
    play.screenshot().convert("RGB").save(PICTURES / "crawl.jpg", quality=85)
    play.app.hud = lambda canvas, world: None
    cover = play.screenshot().convert("RGB").resize((640, 360), Image.Resampling.LANCZOS)
    cover.save(ASSETS / "crawl" / "cover.jpg", quality=88)
    _editor().convert("RGB").save(PICTURES / "crawl-editor.jpg", quality=85)


if __name__ == "__main__":
    main()
