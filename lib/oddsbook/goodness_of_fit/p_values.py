"""The p-value: the chance that fair throws stray at least as far as the recorded ones."""

import math

import numpy as np

from oddsbook.goodness_of_fit.cells import THIN
from oddsbook.limits import MAX_EXACT_TABLES
from oddsbook.montecarlo.tally import Floats

FEW_THROWS = 50
SIMULATED_TABLES = 20_000
_TIE = 1 - 1e-9


def _exact_p_value(statistic: float, expected: Floats, throws: int) -> float:
    """Add up the chance of every table that strays as far, building the tables one cell at a time."""
    from scipy.special import gammaln

    counts = np.arange(throws + 1)
    left = np.array([throws])
    stray = np.zeros(1)
    log_chance = np.array([math.lgamma(throws + 1)])
    for cell, mean in enumerate(expected, 1):
        if cell < len(expected):
            table = np.repeat(np.arange(len(left)), left + 1)
            count = np.arange(len(table)) - np.repeat(np.cumsum(left + 1) - left - 1, left + 1)
            left = left[table] - count
            stray = stray[table]
            log_chance = log_chance[table]
        else:
            count = left
        stray += ((counts - mean) ** 2 / mean)[count]
        log_chance += (counts * math.log(mean / throws) - gammaln(counts + 1))[count]
    far = stray >= statistic * _TIE
    return 1.0 if far.all() else min(float(np.exp(log_chance[far]).sum()), 1.0)


def _simulated_p_value(statistic: float, expected: Floats, throws: int, seed: int) -> float:
    """Count the simulated tables that stray as far, and the recorded one too (Phipson and Smyth, 2010)."""
    rng = np.random.default_rng(seed)
    batch = 1000
    far = 0
    for _ in range(SIMULATED_TABLES // batch):
        tables = rng.multinomial(throws, expected / expected.sum(), batch)
        far += int((((tables - expected) ** 2 / expected).sum(axis=1) >= statistic * _TIE).sum())
    return (far + 1) / (SIMULATED_TABLES + 1)


def p_value(statistic: float, expected: Floats, throws: int, seed: int) -> tuple[float, str]:
    """Return the p-value and the name of the method that suits so many throws."""
    from scipy.special import chdtrc

    cells = len(expected)
    if cells == 1:
        return 1.0, "exact"
    if throws >= FEW_THROWS and expected.min() >= THIN * _TIE:
        return float(chdtrc(cells - 1, statistic)), "chi-squared"
    if math.comb(throws + cells, cells - 1) <= MAX_EXACT_TABLES:
        return _exact_p_value(statistic, expected, throws), "exact"
    return _simulated_p_value(statistic, expected, throws, seed), "simulated"
