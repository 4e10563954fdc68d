"""Is it random? Recorded throws put to the test, a loaded die, and the generators that the sources used."""
