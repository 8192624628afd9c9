"""The books of a terminal that has joined an office.

Its `drawings` and `results` are the whole lottery's, as it last heard of them. Its tickets are its
own part of each. Drawings from before it joined keep their numbers, with a minus sign.
"""
