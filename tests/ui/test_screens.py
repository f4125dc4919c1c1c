from types import SimpleNamespace

import pytest

from engine import Playtest
from engine.input.controls import Controls
from engine.ui import Canvas, Credits, Item, Menu, Pages, Panel, Screens, Teletype, TextField, Toggle, choice, slider
from tests.app.sample import Sample


@pytest.fixture
def screens():
    return Screens(Controls())


def wait(screens, seconds):
    for _ in range(round(seconds * 60)):
        screens.update(1 / 60)


def shown(screens):
    screens.draw(canvas := Canvas())
    return [text for text, _ in canvas.texts]


@pytest.mark.parametrize("keys", [("down", "right", "enter", "escape"), ("pad:lefty-", "pad:right", "pad:a", "pad:b")])
def test_keys_and_gamepad_both_work_a_menu(screens, keys):
    (down, right, accept, back), held, calls = keys, SimpleNamespace(size="small", volume=0.9), []
    items = [Item("Go", lambda: calls.append(1)), choice("Size", held, "size", ("small", "large"))]
    screens.push(Menu("Menu", [*items, slider("Volume", held, "volume")]))
    for name in (down, right, down, right, right, down, accept, back):
        screens.press(name)
    assert (held.size, held.volume, calls, screens.all) == ("large", 1.0, [1], [])


def test_a_click_picks_the_line_under_the_pointer_and_nothing_elsewhere(screens):
    calls = []
    screens.push(menu := Menu("Menu", [Item(name, lambda name=name: calls.append(name)) for name in "abc"]))
    shown(screens)
    for screens.pointer in (menu.boxes[2].at(), (1200, 5)):
        screens.press("mouse:left")
    assert calls == ["c"]


def test_a_long_menu_scrolls_to_its_selection(screens):
    screens.push(Menu("Menu", [Item(f"Line {n}") for n in range(30)]))
    screens.press("up")
    assert "Line 29" in shown(screens) and "Line 0" not in shown(screens)


def test_a_fade_calls_once_in_the_dark_and_ignores_keys_until_then(screens):
    screens.push(Menu("First", []))
    screens.replace(second := Menu("Second", []))
    screens.press("escape")
    assert screens.top.name == "First"
    wait(screens, 0.5)
    assert screens.all == [second] and not screens.fading


def test_pages_turn_and_close_after_the_last(screens):
    screens.push(Pages("Rules", [("One", "first text"), ("Two", "second text")]))
    screens.press("right"), screens.press("right")
    assert "second text" in shown(screens)
    screens.press("enter")
    assert not screens.all


def test_a_teletype_types_at_its_rate_and_credits_end_by_themselves(screens):
    screens.push(Teletype("abcdefghij", screens.pop, rate=10))
    wait(screens, 0.55)
    assert shown(screens)[0].rstrip("_") == "abcde"
    screens.press("q")
    screens.push(Credits("Game", [("Role", "Name")]))
    wait(screens, 12)
    assert not screens.all


def test_a_title_neither_offers_nor_takes_a_way_back(screens, world):
    screens.push(title := Menu("Title", [Item("Play")], backdrop=world))
    screens.push(Menu("Cars", [Item("Red")], backdrop=world))
    assert "Back" in shown(screens)
    screens.press("escape")
    screens.press("escape")
    assert screens.all == [title] and "Back" not in shown(screens)


@pytest.mark.parametrize("title", ["Gate secured", "Player 2 wins", "Mission complete"])
def test_a_long_title_stays_whole_and_clear_of_the_aside(screens, title):
    rooms = []
    screens.push(Menu(title, [], aside=lambda _, room: rooms.append(room)))
    screens.draw(canvas := Canvas())
    text, box = canvas.texts[0]
    assert text == title.upper() and box.x + box.w <= rooms[0].x - 16


def test_a_menu_takes_any_widget_and_a_panel_takes_its_items():
    play = Playtest(Sample())
    holder, field, switch = SimpleNamespace(level=1), TextField("Name"), Toggle("Hard")
    level = choice("Level", holder, "level", (1, 2, 3))
    play.app.screens.push(Menu("Hero", [field, switch, level]))
    play.press("w", "s")
    play.type("was")
    play.press("backspace", "down", "enter", "down", "left")
    assert (field.value, switch.value, holder.level) == ("wa", True, 3)
    play.click("Hard")
    assert not switch.value
    play.app.screens.pop()
    play.app.ui.panels.append(Panel(level))
    play.click((level.box.x + level.box.w - 20, level.box.y + 5) if play.texts() else "")
    assert holder.level == 1


def test_a_menu_that_is_scrolled_to_its_end_can_lose_items_or_gain_room(screens):
    screens.push(menu := Menu("Menu", [Item(f"item {n}") for n in range(30)]))
    screens.press("up")
    assert "item 29" in shown(screens)
    (canvas := Canvas()).begin((960, 1100))
    screens.draw(canvas)
    assert max(menu.boxes) == 29
    menu.items = menu.items[:3]
    assert {"item 0", "item 1", "item 2"} <= set(shown(screens))
    assert menu.selected == 2


def test_a_disabled_text_field_in_a_menu_is_not_edited(screens):
    field = TextField("Name", "Ada")
    field.enabled = False
    screens.push(Menu("Menu", [field]))
    screens.press("backspace")
    assert field.value == "Ada"


@pytest.mark.parametrize("pad", ["pad", "pad2"])
def test_a_held_direction_repeats_on_either_gamepad(screens, pad, monkeypatch):
    screens.push(menu := Menu("Menu", [Item(name) for name in "abcdefgh"]))
    monkeypatch.setattr(screens.controls, "held", lambda name: name == f"{pad}:down")
    screens.press(f"{pad}:down")
    wait(screens, 0.6)
    assert menu.selected == 3
