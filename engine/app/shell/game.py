"""The class from which games are made."""

from collections.abc import Sequence

from engine.app.shell import cli
from engine.app.shell.game_app import GameApp
from engine.app.shell.hooks import GameHooks
from engine.runner.campaign import has_campaign, has_difficulties
from engine.ui import Item, Menu, Screen


class Game(GameHooks):
    """Subclass it, and call `main()`, to get the shared command line, menus, settings, scores, saves and replays.

    `<name>/controls.toml`, and `<name>/effects.toml` if there is one, are read from the asset folders. Each round is
    a new World. It ends when a system sets an `Outcome` resource.
    """

    app: GameApp

    def main(self, arguments: Sequence[str] | None = None) -> None:
        """Run the game as its command line asks. A user's mistake ends the program with one line."""
        cli.main(self, arguments)

    def title_screen(self) -> Screen:
        """The main menu."""
        app = self.app
        items = app.campaign.items() if has_campaign(self) else []
        items.append(Item("Play", app.play))
        if self.named_saves:
            items += app.saves.load_items()
        if has_difficulties(self):
            items.append(app.difficulty_item())
        items += [app.network_item(), *app.settings_items()]
        if self.credits:
            items.append(app.credits_item())
        items.append(Item("Quit", app.quit))
        return Menu(self.title, items, backdrop=self.app.demo())
