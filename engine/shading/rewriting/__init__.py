"""The changes that fit a user's stage into a variant."""
