"""The record of everything sold and paid. It only grows."""
