"""Who lives or works at a site. The narrower they are, the more alike they look."""

from dataclasses import dataclass

YOUNGEST_YEARS, OLDEST_YEARS = 20.0, 90.0


@dataclass(frozen=True, slots=True)
class Population:
    female_share: float = 0.5
    ages_years: tuple[float, float] = (YOUNGEST_YEARS, OLDEST_YEARS)  # the younger are commoner
    heights_m: tuple[float, float] | None = None  # spread evenly; None is the natural spread


ADULTS = Population()
YOUNG_MEN = Population(0.0, (20, 30), (1.72, 1.82))
YOUNG_WOMEN = Population(1.0, (20, 30), (1.59, 1.69))
ELDERLY = Population(0.7, (70, 90))
POPULATIONS = {"adults": ADULTS, "young-men": YOUNG_MEN, "young-women": YOUNG_WOMEN, "elderly": ELDERLY}
