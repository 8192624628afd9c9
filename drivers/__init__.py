"""Hardware, real and simulated. Nothing here knows about lotteries."""
