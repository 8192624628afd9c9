"""From an order to a recorded, printed ticket."""
