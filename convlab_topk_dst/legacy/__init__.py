"""The streaming networks of formats 1 and 2, frozen: stored checkpoints track on them, and nothing trains them.

Their encoders read tags that depend on the slots, so no conversion to today's network gives the same states. Only
``storage/assemblies.py`` imports this folder.
"""
