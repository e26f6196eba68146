-- Version 7 of the store says when its history begins, so that a replica takes another's only if that is no shorter.

-- One row. A copy keeps it.
CREATE TABLE origin (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  since INTEGER NOT NULL
) STRICT;

INSERT INTO origin SELECT 1, min(block) * 1024 * 60 * 1000000000 FROM activity HAVING count(*) > 0;

-- At most one row: when a controller that was ending, or giving a copy, wrote all of its activity. The next one goes on from there.
CREATE TABLE handover (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  at INTEGER NOT NULL
) STRICT;
