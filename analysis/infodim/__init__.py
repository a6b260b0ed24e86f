"""Draws the figures and the report from the JSON bundle that the infodim program writes. It computes nothing."""
