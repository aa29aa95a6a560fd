"""The shipped rule sets."""

from oddsmith.sim.rules import anchor, astral, penetration, shadowrun, tattoo

SHIPPED = {each.RULES.name: each.RULES for each in (shadowrun, tattoo, astral, penetration, anchor)}
