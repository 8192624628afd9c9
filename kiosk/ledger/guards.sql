-- How SQLite keeps the journal from being changed.
CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'an event is never changed'); END;
CREATE TRIGGER events_are_never_removed BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'an event is never removed'); END;
-- This also stops REPLACE, which removes a row without firing the trigger above.
CREATE TRIGGER events_are_added_in_turn BEFORE INSERT ON events
WHEN new.seq != coalesce((SELECT max(seq) FROM events), 0) + 1
BEGIN SELECT RAISE(ABORT, 'an event is only added at the end'); END;
