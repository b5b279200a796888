"""Recipes: the built-in TOML files, how they are loaded, and what their keys mean."""
