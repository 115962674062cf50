"""Grading candidate replies ○/△/× and ranking them (Inaba and Takahashi)."""
