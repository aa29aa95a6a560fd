"""The shipped rule sets."""

from oddsmith.sim.model.ruleset import shipped
from oddsmith.sim.rules import anchor, astral, penetration, shadowrun, tattoo

SHIPPED = {
    each.RULES.name: shipped(each.RULES)
    for each in (shadowrun, tattoo, astral, penetration, anchor)
}
