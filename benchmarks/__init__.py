"""Measurements that anyone can repeat. Each takes the folder of corpora as an argument."""
