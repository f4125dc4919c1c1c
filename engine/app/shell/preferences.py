"""What a player has chosen: read at the start, changed in two menus, and stored."""

from engine.app.loop.app import App
from engine.app.shell import menus
from engine.app.shell.controls_screen import ControlsScreen
from engine.app.shell.hooks import GameHooks
from engine.app.shell.languages import language_names, translation_of
from engine.app.shell.lessons import Teacher
from engine.app.shell.remembered import RememberedOptions
from engine.app.shell.settings_file import SettingsFile
from engine.content.files import only_shown
from engine.errors import EngineError
from engine.input.bindings import under_present_names
from engine.runner import Storage
from engine.ui import Item, choice

_STANDARD = "standard"  # what the settings call the usual inputs


class Preferences:
    """Making it gives the app and the game's options what is stored."""

    def __init__(self, app: App, game: GameHooks, storage: Storage) -> None:
        self._app = app
        self._game = game
        self._storage = storage
        self._file = SettingsFile(storage)
        self.settings = settings = self._file.settings
        self.remembered = RememberedOptions(game.options, game.remembered, settings, self._ignore_setting)
        self.teacher = Teacher(game, settings.learnt, self._write)
        self.options_are_borrowed = False  # as a guest's are, from the host

        app.sound.volumes = settings.volumes
        app.stage.comfort = settings.comfort
        app.canvas.margin = settings.margin
        app.fullscreen |= settings.fullscreen
        if app.quality is None and settings.quality != "auto":
            app.quality = settings.quality
        app.hotkeys |= {"f1": self._show_controls, "f11": self._toggle_fullscreen}
        self._choose_theme()

    def take_keys(self) -> None:
        """Give the controls the player's own keys, once they have the game's actions."""
        controls = self._app.controls
        changed = under_present_names(self.settings.bindings, controls.bindings)
        controls.changed = {action: keys for action, keys in changed.items() if action in controls.bindings}
        if self.settings.preset:
            controls.preset = "" if self.settings.preset == _STANDARD else self.settings.preset
        elif self.settings.bindings:
            controls.preset = self._game.former_preset

    def take_language(self) -> None:
        """Give the canvas the player's, once the game's folders are known."""
        try:
            with self._app.world.assets, only_shown():
                self._app.canvas.translated = translation_of(self._game.name, self.settings.language)
        except EngineError as error:
            self._app.tell(str(error))

    def items(self) -> list[Item]:
        """The menu lines "Controls" and "Options"."""
        return [Item("Controls", self._show_controls), Item("Options", self._show_options)]

    def save(self, *, only_changed: bool = False) -> None:
        """With `only_changed`, the options that the flags gave are left out."""
        if not self.options_are_borrowed:
            self.remembered.keep(only_changed=only_changed)
        self._write()

    def _write(self) -> None:
        controls = self._app.controls
        unknown = {  # they may be another version's
            name: keys
            for name, keys in self.settings.bindings.items()
            if under_present_names({name: keys}, controls.bindings).keys().isdisjoint(controls.bindings)
        }
        self.settings.bindings = unknown | controls.changed
        if len(controls.presets) > 1:
            self.settings.preset = controls.preset or _STANDARD
        self._file.save()

    def _ignore_setting(self, problem: str) -> None:
        self._app.tell(f"{self._storage.place('settings.json')}: {problem}; it is ignored")

    def _choose_theme(self) -> None:
        self._app.canvas.theme = self.settings.comfort.theme(self._game.theme)

    def _toggle_fullscreen(self) -> None:
        self.settings.fullscreen = self._app.fullscreen = not self._app.fullscreen
        self._write()

    def _show_controls(self) -> None:
        screens = self._app.screens
        if isinstance(screens.top, ControlsScreen):
            screens.press("f1")
        else:
            screens.push(ControlsScreen(self.save))

    def _show_options(self) -> None:
        more = menus.mouse_items(self.settings.comfort) if self._app.controls.uses_mouse_movement else []
        more += menus.comfort_items(self.settings.comfort, self._choose_theme)
        more += self._language_items()
        if self.teacher.lessons:
            more.append(Item("Teach the keys again", self._teach_again))
        self._app.screens.push(menus.options(self._app, self.settings, self._game.option_items(), more, self.save))

    def _language_items(self) -> list[Item]:
        try:
            names = language_names(self._game.name)
        except EngineError as error:
            self._app.tell(str(error))
            return []
        if len(names) == 1:
            return []
        return [choice("Language", self.settings, "language", names, changed=self.take_language)]

    def _teach_again(self) -> None:
        self.teacher.start_again()
        self._app.screens.notify("The keys will be shown again in play")
