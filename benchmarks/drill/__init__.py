"""`python -m benchmarks.drill`: every fault in turn while people label, and then what must still hold."""
