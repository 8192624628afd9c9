"""The settings: their schema, their loader and a commented sample."""
