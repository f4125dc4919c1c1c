"""Rally: four cars, three countries and three kinds of weather."""

from games.rally.game import Rally

__all__ = ["Rally"]
