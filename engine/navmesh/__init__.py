"""Battlefield 2 navmeshes: rules, repair, routes and their overlay."""
