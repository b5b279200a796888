"""Fitting the decision rule to a bundle, on simulated sites."""
