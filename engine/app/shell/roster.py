"""Shows who is in a match."""

from engine.net.messages import Member
from engine.net.peer import Peer
from engine.ui import Box, Canvas, widgets

_ROW = 30


def _state(member: Member, playing: bool) -> str:
    if member.seat <= 1:
        return "Host" if member.seat else "Watching"
    if playing:
        return "Playing"
    return "Ready" if member.ready else "Not ready"


def draw_roster(canvas: Canvas, room: Box, peer: Peer, heading: str, notes: list[tuple[str, str]]) -> None:
    """Each of the `notes` is a label and a text, for a row above the seats."""
    seated = {member.seat: member for member in peer.members}
    seats = [(seat, seated.get(seat)) for seat in range(1, peer.players + 1)]
    seats += [(0, member) for member in peer.members if not member.seat]
    count, theme = len(notes) + len(seats), canvas.theme
    box = Box(room.x, room.y + 70, min(room.w, 520), 44 + _ROW * count)
    rows = widgets.panel(canvas, box, heading).inset(8, 0).rows(count)
    for row, (label, text) in zip(rows, notes):
        canvas.text(canvas.translated(label), row.at("left"), 18, theme.dim, face="regular")
        canvas.text(canvas.translated(text), row.at("right"), 22, theme.accent, "right", width=row.w - 120)
    for row, (seat, member) in zip(rows[len(notes) :], seats):
        if member is None:
            canvas.text(f"{seat}   {canvas.translated('Empty')}", row.at("left"), 18, theme.dim)
            continue
        color = theme.accent if seat == peer.seat else theme.text
        canvas.text(f"{seat or '-'}   {member.name}", row.at("left"), 18, color, width=row.w - 270)
        canvas.text(member.chosen, row.at("right", -170), 16, theme.text, "right", face="regular", width=95)
        state = _state(member, peer.playing)
        canvas.text(
            canvas.translated(state),
            row.at("right", -76),
            16,
            theme.dim if state == "Not ready" else theme.good,
            "right",
        )
        if seat != 1:
            canvas.text(f"{member.ping} ms", row.at("right"), 16, theme.dim, "right", face="regular")
