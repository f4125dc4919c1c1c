"""The whole game: a match, with its cockpit, its screens, its lessons and its music."""

from collections.abc import Callable

from engine import Outcome, Transform, World, math3d
from engine.kits.combat import Weapon
from engine.ui import Canvas, Screen
from games.krk import menus
from games.krk.craft import Pilot, craft_of
from games.krk.hud import Cockpit
from games.krk.match import KrkMatch
from games.krk.sensors import rivals_of
from games.krk.tournament.briefing import BoutBriefing
from games.krk.tournament.entrances import on_show
from games.krk.tournament.hud import BoutCockpit, announcing
from games.krk.tournament.opponents import Routine
from games.krk.tournament.pickups import Rack

CALM, BATTLE, DUEL = "krk/calm.ogg", "krk/battle.ogg", "krk/duel.ogg"
_NEAR = 220.0  # metres within which an enemy makes a battle


class KillOrBeKilled(KrkMatch):
    music = CALM
    lesson_place, lesson_offset = "top", (0, 124)

    def hud(self, canvas: Canvas, world: World) -> None:
        if stage := self.stage():
            BoutCockpit(canvas, world, stage).draw()
        else:
            Cockpit(
                canvas, world, self.data, self.mech_of(world, self.app.player), self.data.arena, self.app.player
            ).draw()

    def first_screen(self) -> Screen:
        return menus.opening(self)

    def title_screen(self) -> Screen:
        return menus.title(self)

    def briefing(self, start: Callable[[], object]) -> Screen | None:
        stage = self.stage()
        return BoutBriefing(stage, start, menus.MUSIC) if stage else None

    def ending(self) -> Screen | None:
        return menus.ending(self)

    def music_for(self, world: World) -> str:
        if world.find_resource(Outcome):
            return CALM
        if any(self.tournament.fighters[routine.kind].champion for _, routine in world.each(Routine)):
            return DUEL
        player, places = craft_of(world, self.app.player), world.columns(Transform).position
        distances = math3d.length(places[rivals_of(world, player)] - world.get(player, Transform).position)
        return BATTLE if (distances < _NEAR).any() else CALM

    def lesson_fits(self, name: str, world: World) -> bool:
        player = world.first(Pilot)
        if (
            announcing(world) or on_show(world) or world.find_resource(Outcome) is not None
        ):  # one thing to read at a time
            return False
        if name == "secondary":
            return world.has(player, Rack) and world.get(world.get(player, Rack).launcher, Weapon).ammo > 0
        if name == "slide":  # the original keys have none for it
            return bool(self.app.controls.inputs("slide_left"))
        if name == "fire":
            return len(rivals_of(world, player)) > 0
        return name != "cloak" or world.stats["hits_taken"] > 0
