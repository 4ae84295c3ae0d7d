"""Training the general network: on many schemas in the recipe, and on one in ``fit``."""
