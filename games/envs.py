"""Registers the five games with Gymnasium: `gymnasium.make("games.envs:Centari/rally-v0")`."""

from engine.gym import register

register("Centari/crawl-v0", "games.crawl.environment:Delve")
register("Centari/krk-v0", "games.krk.environment:Duel")
register("Centari/rally-v0", "games.rally.environment:TimeTrial")
register("Centari/spacecombat-v0", "games.spacecombat.environment:Sortie")
register("Centari/squad-v0", "games.squad.environment:Skirmish")
