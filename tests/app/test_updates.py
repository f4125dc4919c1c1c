"""A game's update costs its players nothing: their files are migrated, or refused by name and left alone."""

import enum
import shutil
from dataclasses import dataclass, field, make_dataclass, replace
from pathlib import Path
from typing import Annotated

import pytest

from engine import Body, EngineError, Entity, Game, Outcome, Playtest, Plugin, Transform, World, system
from engine.app import check_old_files
from engine.content import FreeText, Ref, read_catalogue
from engine.ecs import Name, stored
from engine.runner import Difficulty, Replay, Storage
from engine.runner.envelope import read_file, write_file


@dataclass
class Weapon:
    damage: int = 1


@dataclass
class Armed:
    weapon: Name = ""
    spares: list[str] = field(default_factory=list)
    mood: Name = "idle"


@dataclass
class Wind:
    speed: float = 2.0


@pytest.fixture
def toy(tmp_path):
    """Makes a version of a game from its class's attributes, and the text of its catalogue."""
    (own := tmp_path / "assets/toy").mkdir(parents=True)
    (own / "controls.toml").write_text('go = { inputs = ["space"] }\n')

    def version(weapons="[sword]\n[bow]\n", **attributes):
        (own / "weapons.toml").write_text(weapons)

        def load(self):
            self.weapons = read_catalogue("toy/weapons.toml", Weapon)

        members = {"name": "toy", "asset_folders": [own.parent], "load": load, "setup": lambda self, world: None}
        return type("Toy", (Game,), members | attributes)()

    return version


@pytest.fixture
def player(tmp_path):
    return tmp_path / "player"


def loaded(game, player, **options):
    play = Playtest(game, folder=player, **options)
    play.app.load()
    play.step(40)
    return play


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != "settings.json"}


def totals(*names, **stored_as):
    cls = make_dataclass("Totals", [(name, int, 0) for name in names])
    return stored(**stored_as)(cls) if stored_as else cls


@pytest.mark.parametrize("name", ["totals.json", "totals.bin"])
def test_a_file_of_a_games_own_gains_loses_and_migrates_fields(name, tmp_path):
    told = []
    storage = Storage("toy", tmp_path, told.append)
    storage.write(name, totals("gems", "unused")(5000, 1))
    assert vars(storage.read(name, totals("gems"))) == {"gems": 5000}
    assert vars(storage.read(name, totals("gems", "unused", "coins"))) == {"gems": 5000, "unused": 1, "coins": 0}

    before, renamed = (tmp_path / name).read_bytes(), totals("jewels", "unused")
    assert not storage.update(name, renamed, lambda kept: None) and not storage.write(name, renamed())
    assert "no field 'gems', which may have become 'jewels'" in told[0] and (tmp_path / name).read_bytes() == before

    upgraded = totals("jewels", version=2, migrate=lambda fields, version: {"jewels": 2 * fields["gems"]})
    for _ in range(2):
        assert storage.update(name, upgraded, lambda kept: None) and storage.read(name, upgraded).jewels == 10_000
    assert storage.read(name, totals("jewels")) is None and "a newer version" in told[-1]


def test_a_renamed_class_opens_its_former_files(tmp_path):
    storage = Storage("toy", tmp_path, pytest.fail)
    storage.write("totals.json", totals("gems")(7))
    hoard = stored(formerly=["mygame.Totals"])(make_dataclass("Hoard", [("gems", int, 0)]))
    assert storage.read("totals.json", hoard) == hoard(7)


def staged(toy, progress, **more):
    options = make_dataclass("Options", [("progress", type(progress) | None, None)])
    return toy(options=options(), new_campaign=lambda self: progress, **more)


def test_progress_is_migrated_or_else_left_alone(toy, player, capsys):
    Playtest(staged(toy, totals("stage")(9)), menus=True, folder=player).choose("New campaign")
    before = contents(player)
    play = Playtest(staged(toy, totals("level")(1)), menus=True, folder=player)
    play.choose("Continue")
    assert play.screen and "no field 'stage'" in capsys.readouterr().err and contents(player) == before

    new = totals("level", version=2, migrate=lambda fields, version: {"level": fields["stage"]})
    Playtest(game := staged(toy, new(1)), menus=True, folder=player).choose("Continue")
    assert game.options.progress == new(9)


def test_options_are_migrated_in_saves_replays_and_settings(toy, player):
    play = Playtest(toy(options=totals("laps")(5), remembered=("laps",)), folder=player)
    play.app.save()
    play.app.save_settings()
    write_file(player / "a.replay", "toy", play.app.runner.replay())
    new = totals("rounds", version=2, migrate=lambda fields, version: {"rounds": fields["laps"]})
    assert Playtest(toy(options=new(), remembered=("rounds",)), folder=player).app.game.options == new(5)
    assert loaded(toy(options=new()), player).app.game.options == new(5)
    runner = Playtest(toy(options=new())).app.runner
    runner.play_back(read_file(player / "a.replay", "toy", Replay), "a")
    assert runner.game.options == new(5)


def arm(self, world):
    world.spawn(Armed("sword", ["bow", "sword"]))
    world.spawn(Armed("bow", mood="sword"))  # a word that only looks like an entry


def test_a_renamed_entry_is_followed_in_saves_progress_files_and_settings(toy, player):
    options = make_dataclass("Options", [("first", str, "bow"), ("progress", Armed | None, None)])
    both = {"setup": arm, "options": options(), "remembered": ("first",), "new_campaign": lambda self: Armed("sword")}
    play = Playtest(toy(**both), folder=player, menus=True, first="sword")
    play.choose("New campaign")
    play.app.save()
    play.app.storage.write("rack.json", Armed("sword"))

    play = loaded(game := toy('[sabre]\nformerly = ["sword"]\n[bow]\n', **both), player)
    assert [armed for _, armed in play.world.each(Armed)] == [
        Armed("sabre", ["bow", "sabre"]),
        Armed("bow", [], "sword"),
    ]
    assert game.options == options("sabre", Armed("sabre")) and game.storage.read("rack.json", Armed) == Armed("sabre")
    Playtest(game := toy('[sabre]\nformerly = "sword"\n[bow]\n', **both), folder=player, menus=True).choose("Continue")
    assert game.options == options("sabre", Armed("sabre"))


def test_a_save_that_needs_an_entry_which_has_gone_is_refused_by_name(toy, player, capsys):
    Playtest(toy("[sword]\n[bow]\n[unused]\n", setup=arm), folder=player).app.save()
    before = contents(player)
    assert len(loaded(toy(), player).world) == 2
    assert len(loaded(toy("[bow]\n"), player).world) == 0 and contents(player) == before
    assert "names the Weapon 'sword', which the game no longer has" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[a]\nformerly = ["b"]\n[b]\n', "still the name of an entry"),
        ('[a]\nformerly = ["c"]\n[b]\nformerly = ["c"]\n', "already a former name"),
        ("[sword]\n[Sword]\n", "differ only in letter case"),
    ],
)
def test_names_that_could_mean_two_entries_are_refused(toy, text, words):
    with pytest.raises(EngineError, match=words):
        Playtest(toy(text))


class WindPlugin(Plugin):
    def resources(self):
        return [Wind()]


@pytest.mark.parametrize(
    "update", [{"plugins": lambda self: [WindPlugin()]}, {"setup": lambda self, world: world.set_resource(Wind())}]
)
def test_a_new_resource_starts_anew_but_one_that_was_removed_stays_away(toy, player, update):
    Playtest(toy(), folder=player).app.save()
    play = loaded(toy(**update), player)
    assert play.world.resource(Wind) == Wind()
    play.world.remove_resource(Wind)
    for _ in range(2):
        play.app.save()
        play = loaded(toy(**update), player)
        assert play.world.find_resource(Wind) is None


def test_a_new_resource_that_would_point_at_the_wrong_entity_is_refused(toy, player, capsys):
    Playtest(toy(), folder=player).app.save()
    quest = make_dataclass("Quest", [("giver", Entity)])
    loaded(toy(setup=lambda self, world: world.set_resource(quest(world.spawn()))), player)
    assert "wrong entity in Quest.giver" in capsys.readouterr().err


def test_the_round_that_is_left_finishes_with_its_own_options_and_attributes(toy, player):
    def setup(self, world):
        self.built_for = self.options.level

    seen = []
    members = {"setup": setup, "finished": lambda self, world: seen.append((self.options.level, self.built_for))}
    Playtest(toy(options=totals("level")(1), **members), folder=player).app.save()
    game = loaded(toy(options=totals("level")(2), **members), player).app.game
    assert seen == [(2, 2)] and (game.options.level, game.built_for) == (1, 1)


@pytest.mark.parametrize("spoil", ["column", "resource", "list"])
def test_a_world_that_holds_nan_is_not_saved(toy, player, capsys, spoil):
    play = Playtest(toy(), folder=player)
    play.world.spawn(Transform(), Body(), armed := Armed())
    assert play.app.save()
    before = contents(player)
    if spoil == "column":
        play.world.columns(Body).drag[0] = float("nan")
    elif spoil == "resource":
        play.world.set_resource(Wind(float("nan")))
    else:
        armed.spares.append([float("nan")])
    assert not play.app.save() and contents(player) == before and "nan" in capsys.readouterr().err


@dataclass
class Levelled:
    difficulty: Difficulty = "normal"
    progress: Wind | None = None


@pytest.fixture
def two_stages(toy):
    return lambda: toy(
        options=Levelled(),
        remembered=("difficulty",),
        new_campaign=lambda self: Wind(1),
        after_stage=lambda self, world: Wind(2) if self.options.progress.speed == 1 else None,
        ending=lambda self: setattr(self, "won_on", self.options.difficulty),
    )


def win(play):
    play.world.set_resource(Outcome("Won", won=True, delay=0))
    play.until(lambda: play.screen)


def test_a_campaign_goes_on_at_its_own_difficulty_and_is_won_on_the_easiest_played(two_stages, player):
    play = Playtest(two_stages(), folder=player, menus=True, difficulty="easy")
    play.choose("New campaign")
    win(play)
    Playtest(two_stages(), folder=player, difficulty="hard").app.save_settings()

    play = Playtest(game := two_stages(), folder=player, menus=True)
    play.choose("Continue")
    assert game.options == Levelled("easy", Wind(2))
    game.options.difficulty = "normal"
    play.app.runner.begin()
    win(play)
    play.choose("Finish")
    assert game.won_on == "easy" and game.options.difficulty == "normal"


def test_a_save_does_not_change_the_remembered_difficulty(two_stages, player):
    Playtest(two_stages(), folder=player, difficulty="easy").app.save()
    Playtest(two_stages(), folder=player, difficulty="hard").app.save_settings()
    play = loaded(game := two_stages(), player)
    assert game.options.difficulty == "easy"
    play.press("escape")
    play.choose("Start again", "Start again")
    play.press("escape")
    play.choose("Main menu", "Main menu")
    assert game.options.difficulty == Playtest(two_stages(), folder=player).app.game.options.difficulty == "hard"


def drifting(toy, speed):
    @system
    def drift(pose: Transform, world: World):
        pose.position[0] += speed
        world.stats["metres"] += speed

    return toy(setup=lambda self, world: world.spawn(Transform()), plugins=lambda self: [drift])


@pytest.fixture
def replay(toy, player):
    drifting(toy, 1).main(["--headless", "--ticks", "1500", "--record", str(player / "a.replay")])
    return read_file(player / "a.replay", "toy", Replay)


def test_keyframes_put_a_replay_back_on_course_in_a_later_version(toy, replay):
    runner, places = Playtest(drifting(toy, 2)).app.runner, {}
    replay.engine = "0.2.9"
    runner.play_back(replay, "a.replay")
    with pytest.warns(UserWarning, match="plays differently from tick 1; its keyframes put it back") as told:
        while not runner.playback_over:
            runner.step()
            places[runner.world.tick] = runner.world.stats["metres"]
    assert [places[tick] for tick in (599, 600, 601, 1200, 1500)] == [1198, 600, 602, 1200, 1500] and len(told) == 1


def test_a_replay_is_sought_in_from_its_nearest_keyframe(toy, replay):
    runner, ran = Playtest(drifting(toy, 1)).app.runner, []
    runner.play_back(replay, "a.replay")
    runner.on_tick = ran.append
    for tick, cost in [(1250, 50), (1260, 10), (30, 30), (600, 0), (9999, 0)]:
        ran.clear()
        runner.seek(tick)
        assert (runner.world.stats["metres"], len(ran)) == (min(tick, 1500), cost)


def test_a_maker_can_try_the_files_of_an_earlier_version(toy, player, replay, tmp_path):
    Playtest(toy(setup=arm), folder=player).app.save()
    before = contents(Path(shutil.copytree(player, tmp_path / "copy")))
    assert check_old_files(drifting(toy, 2), player, seconds=0.1) == ["a.replay", "quick.save"]
    with pytest.raises(EngineError, match=r"quick\.save.*'sword'"):
        check_old_files(toy("[bow]\n"), player, seconds=0.1)
    assert contents(player) == before


def ore(names, base=enum.Enum):
    return stored("toy.Ore")(base("Ore", names))


@pytest.mark.parametrize("name", ["book.json", "book.bin"])
def test_an_enums_member_goes_by_its_name_and_one_that_has_gone_is_refused(name, tmp_path):
    def book(cls):
        return make_dataclass("Book", [("seen", set[cls], field(default_factory=set))])

    told, old, new = [], ore("IRON GOLD"), ore("IRON COPPER GOLD")
    storage = Storage("toy", tmp_path, told.append)
    storage.write(name, book(old)({old.GOLD}))
    assert storage.read(name, book(new)).seen == {new.GOLD}
    before = contents(tmp_path)
    assert storage.read(name, book(ore("IRON SILVER"))) is None and contents(tmp_path) == before
    assert "Ore.GOLD, which the game no longer has" in told[0]
    aliased = ore({"IRON": 1, "TIN": 2, "SILVER": 3, "GOLD": 3})
    assert storage.read(name, book(aliased)).seen == {aliased.SILVER}


def test_flags_in_a_save_go_by_their_names():
    holder, world, old = make_dataclass("Seen", [("ores", object)]), World(), ore("IRON GOLD", enum.Flag)
    world.set_resource(holder([old.IRON | old.GOLD, old(0)]))
    snapshot, new = world.snapshot(), ore("TIN IRON COPPER GOLD", enum.Flag)
    world.restore(snapshot)
    assert world.resource(holder).ores == [new.IRON | new.GOLD, new(0)]


@dataclass
class Kit:
    slots: list[Annotated[str, Ref("weapon")]] = field(default_factory=list)
    nickname: FreeText = ""
    uses: dict[str, int] = field(default_factory=dict)


def test_a_field_can_say_whether_it_names_entries(toy, player):
    kit = Kit(["bow", "empty"], "bow")
    play = Playtest(toy(setup=lambda self, world: world.spawn(replace(kit))), folder=player)
    play.app.save()
    play.app.storage.write("kit.json", kit)
    play = loaded(toy('[sword]\n[longbow]\nformerly = ["bow"]\n'), player)
    assert play.app.storage.read("kit.json", Kit) == Kit(["longbow", "empty"], "bow")
    assert [kit for _, kit in play.world.each(Kit)] == [Kit(["longbow", "empty"], "bow")]


def test_entries_that_are_merged_lose_no_value(toy, player, capsys):
    for table, score in (("sword", 5), ("bow", 900)):
        play = Playtest(toy(), folder=player)
        play.world.set_resource(Outcome("Won", True, score=score, table=table, delay=0))
        play.step(1)
    play.app.storage.write("kit.json", Kit(uses={"bow": 40, "sword": 2}))
    app = Playtest(toy('[sword]\nformerly = ["bow"]\n'), folder=player).app
    assert (app.best("sword"), app.best("bow")) == (5, 900)
    assert app.storage.read("kit.json", Kit) is None and "one for a former name" in capsys.readouterr().err


def test_remembered_options_meet_a_migrate_that_asks_for_others_or_are_left_alone(toy, player):
    def older(fields, version):
        fields["rounds"], fields["speed"] = fields.pop("laps"), fields.pop("pace")
        return fields

    Playtest(toy(options=totals("pace", "laps")(4, 9), remembered=("pace",)), folder=player).app.save_settings()
    broken = totals("speed", "rounds", version=2, migrate=lambda fields, version: 1 / 0)
    Playtest(toy(options=broken(), remembered=("speed",)), folder=player).app.save_settings()
    new = totals("speed", "rounds", version=2, migrate=older)
    assert Playtest(toy(options=new(), remembered=("speed",)), folder=player).app.game.options == new(4, 0)


def test_a_save_that_was_refused_is_set_aside_before_another_takes_its_name(toy, player):
    Playtest(toy(setup=arm), folder=player).app.save()
    before = (player / "quick.save").read_bytes()
    play = loaded(toy("[sword]\n"), player)
    assert play.app.save() and play.app.save()
    assert (player / "quick.save.refused-1").read_bytes() == before


def test_the_check_of_old_files_skips_none(toy, player):
    play = Playtest(toy(), folder=player)
    play.app.save()
    play.app.storage.update("kit.json", Kit, lambda kit: replace(kit, nickname="Al"))
    assert play.app.storage.read("kit.json", Kit).nickname == "Al"
    with pytest.raises(EngineError, match=r"kit\.json: it was not tried"):
        check_old_files(toy(), player, {"kid.json": Kit})
