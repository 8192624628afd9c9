"""The books: one journal of events, and the tables that they add up to.

    command -> decide (the rules) -> event -> apply -> tables -> queries
                                       |
                                       +-> the mirror, and its copy

A command opens a write, checks its rules against the tables and records an event. `apply` updates
the tables in the same commit, and is their only writer. So a restore, an upgrade and the audit need
no rules of their own: each feeds events to `apply`.
"""
