"""The tournament: bouts against named champions, in five arenas, with a prize to choose after each."""
