"""The screen for talking to a person."""

from functools import partial

from engine.app import GameApp
from engine.ui import Button, Panel, RichText, Row, Text, escaped
from games.crawl import people
from games.crawl.entries import Quest
from games.crawl.hero_screen import HeroScreen
from games.crawl.orders import FinishQuest, TakeQuest
from games.crawl.rules import Rules
from games.crawl.sheet import Portrait
from games.crawl.shop import Shop


class Talk(HeroScreen):
    def __init__(self, app: GameApp, rules: Rules, name: str) -> None:
        self.rules = rules
        self.who = name
        self.person = rules.people[name]
        self.words = RichText("")
        self.trade = Row(*(Button(page, partial(self._open_shop, page)) for page in ("Buy", "Sell")))
        self.trade.visible = bool(self.person.sells)
        self.answer = Button("", app.screens.pop)
        panel = Panel(
            Portrait(rules, lambda: name),
            Text(self.person.label, size=22, color=app.game.theme.accent, align="center"),
            self.words,
            self.trade,
            self.answer,
            Button("Farewell", app.screens.pop),
            title="Talk",
            width=520,
        )
        super().__init__(app, panel, closed_by="talk")

    def refresh(self) -> None:
        quest, said = self.person.quest, [escaped(self.person.says)]
        is_done = people.quests(self.app.world).get(self.who, False)
        self.answer.visible = quest is not None and not is_done
        if quest and is_done:
            said.append(escaped(quest.thanks))
        elif quest:
            said += [escaped(quest.asks), self._terms(quest)]
            self._suit_answer(quest)
        self.words.label = "\n\n".join(said)

    def _terms(self, quest: Quest) -> str:
        aim = people.told(self.app.world, self.rules, quest)
        reward = ", ".join([f"{quest.experience} experience", *(self.rules.items[name].label for name in quest.reward)])
        return f"[b]{escaped(aim)}[/b]\n[color=good]Reward: {escaped(reward)}[/color]"

    def _suit_answer(self, quest: Quest) -> None:
        if self.who not in people.quests(self.app.world):
            self.answer.label = "I will do it"
            self.answer.action = partial(self.send, TakeQuest())
        elif people.progress(self.app.world, quest) == quest.count:
            self.answer.label = "It is done"
            self.answer.action = partial(self.send, FinishQuest())
        else:
            self.answer.label = "Not yet"
            self.answer.action = self.app.screens.pop

    def _open_shop(self, page: str) -> None:
        self.stack.push(Shop(self.app, self.rules, self.who, page))
