"""Crawl: a real-time dungeon adventure by the rules of a d20 game, with an editor for maps and campaigns."""

from games.crawl.game import Crawl

__all__ = ["Crawl"]
