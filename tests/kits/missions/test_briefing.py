import pytest

from engine import World
from engine.kits.missions import Briefing
from engine.ui import Item, Screens, Text


def drawn(canvas, briefing):
    Screens(canvas.controls).push(briefing)
    briefing.draw(canvas)
    return dict(canvas.texts)


def test_a_briefing_tells_its_story_and_notes_as_they_are_written_and_its_items_work(canvas):
    begun = []
    items = [Item("Launch", lambda: begun.append(True))]
    briefing = Briefing("Convoy", items, story="Go [b]now.", notes=[("Aim", "Hold [b]fast")])
    assert {"CONVOY", "Go [b]now.", "Aim", "Hold [b]fast"} <= {text.strip() for text in drawn(canvas, briefing)}
    briefing.command("accept")
    assert begun


@pytest.mark.parametrize("has_backdrop", [False, True])
def test_details_follow_the_story_unless_there_is_a_backdrop_to_leave_clear(canvas, has_backdrop):
    backdrop = World(max_entities=1) if has_backdrop else None
    places = drawn(canvas, Briefing("Convoy", [], story="Go.", details=[Text("Hull")], backdrop=backdrop))
    assert places["Go."].y < places["Hull"].y
    assert (places["Hull"].y > canvas.window.h * 0.75) == has_backdrop
