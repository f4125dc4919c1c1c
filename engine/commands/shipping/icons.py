"""A game's icon."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from engine.app.shell.hooks import GameHooks
from engine.content import Assets
from engine.content.assets import exists
from engine.content.fonts import face_file
from engine.content.images import images
from engine.ecs.fields import rgba

_SIDE = 256


def icon_of(game: GameHooks, given: Path | None) -> Image.Image:
    """The given picture, or NAME/icon.png, or else the title's first letter in the theme's colour."""
    with Assets(game.asset_folders):
        if given or exists(f"{game.name}/icon.png"):
            picture = images(str(given.absolute()) if given else f"{game.name}/icon.png")
            return ImageOps.pad(picture.convert("RGBA"), (_SIDE, _SIDE), Image.Resampling.LANCZOS)
    side = 4 * _SIDE  # drawn large, for smooth edges
    icon, accent = Image.new("RGBA", (side, side)), tuple(round(255 * share) for share in rgba(game.theme.accent))
    pen, letter = ImageDraw.Draw(icon), (game.title.strip() or game.name)[0].upper()
    pen.rounded_rectangle((0, 0, side - 1, side - 1), side // 5, "#141a26", accent, side // 20)
    font = ImageFont.truetype(face_file("black"), side * 0.8)
    left, top, right, bottom = pen.textbbox((0, 0), letter, font)
    pen.text(((side - left - right) / 2, (side - top - bottom) / 2), letter, accent, font)
    return icon.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
