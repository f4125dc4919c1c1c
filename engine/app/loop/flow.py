"""The loop's one seam for a game's shell."""


class Flow:
    """What happens round the ticks: menus, results and the next round. A bare app has none of those."""

    prepares_its_rounds = False  # each as it begins, so that a title waits for nothing that only a round needs

    def before_tick(self) -> None:
        """Called in each tick, under menus too, before the session's world runs."""

    def after_step(self) -> None:
        """Called when the session's world has run."""

    def after_tick(self) -> None:
        """Called at the end of each tick, under menus too."""

    def press(self, name: str) -> bool:
        """Offered each press during play that nothing else has taken. Says whether it was used."""
        return False

    def lose_focus(self) -> None:
        """Called when the player has turned to another window."""
