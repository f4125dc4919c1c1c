from pathlib import Path

from tools.adventure import people, sounds, vault, village
from tools.glb import save_model
from tools.lettering import Pen, save_font
from tools.synth import save_sound

folder = Path(__file__).parents[2] / "examples" / "adventure" / "assets" / "adventure"
for name, shape in (village.models() | vault.models()).items():
    save_model(folder / "models" / f"{name}.glb", shape)
people.save(folder / "models")
for name, samples in sounds.everything().items():
    save_sound(folder / "sounds" / f"{name}.ogg", samples)
pen = Pen(weight=1.0, contrast=0.8, corner=2.6, ends="round", has_pointed_a=True, spacing=0.9)
save_font(folder / "title.ttf", "Lake Light", pen)
