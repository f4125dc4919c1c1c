"""The class from which games are made."""

from collections.abc import Sequence

from engine.app import cli
from engine.app.game_app import GameApp
from engine.app.hooks import GameHooks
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
        items = [
            *(self.app.campaign.items() if has_campaign(self) else []),
            Item("Play", self.app.play),
            *(self.app.saves.load_items() if self.named_saves else []),
            *[self.app.difficulty_item()] * has_difficulties(self),
            self.app.network_item(),
            *self.app.settings_items(),
            *[self.app.credits_item()] * bool(self.credits),
            Item("Quit", self.app.quit),
        ]
        return Menu(self.title, items, backdrop=self.app.demo())
