"""Reviewing a level: contact sheets, tours, budgets and the HTML report."""
