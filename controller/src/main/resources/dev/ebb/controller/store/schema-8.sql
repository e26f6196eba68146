-- Version 8 of the store appends the numbers of halves and of agents' edges to journals, so that a write holds only what has changed.
-- The ids of both tables are small, and are used again.
--
-- An entry of a journal has some rows in the order of their ids, and then the CRC-32C of those (32 bits, big-endian). A row is six
-- of protobuf's varints: its id less that of the row before, connections, failed, bytes_to_server and bytes_to_client, and, zigzag
-- encoded, its last_seen less that of the row before. The latest entry with an id has its numbers.
-- Each write repeats some rows that have not changed. All ids below `repeated_to` are in an entry of its `round`.

CREATE TABLE half_journal (
  id INTEGER PRIMARY KEY,
  round INTEGER NOT NULL,
  repeated_to INTEGER NOT NULL,
  entry BLOB NOT NULL
) STRICT;

CREATE TABLE ledger_journal (
  id INTEGER PRIMARY KEY,
  round INTEGER NOT NULL,
  repeated_to INTEGER NOT NULL,
  entry BLOB NOT NULL
) STRICT;

ALTER TABLE half RENAME TO half_7;
ALTER TABLE ledger RENAME TO ledger_7;
ALTER TABLE clockwork RENAME TO clockwork_7;

CREATE TABLE half (
  id INTEGER PRIMARY KEY,
  server_side INTEGER NOT NULL,
  client TEXT NOT NULL,
  server TEXT NOT NULL,
  port INTEGER NOT NULL,
  protocol INTEGER NOT NULL,
  class INTEGER NOT NULL,
  via TEXT NOT NULL,
  candidates TEXT NOT NULL,
  source_nat INTEGER NOT NULL,
  first_seen INTEGER NOT NULL
) STRICT;

CREATE TABLE ledger (
  id INTEGER PRIMARY KEY,
  node TEXT NOT NULL,
  edge INTEGER NOT NULL
) STRICT;

CREATE TABLE clockwork (
  half INTEGER PRIMARY KEY,
  rhythms BLOB NOT NULL
) STRICT;

CREATE VIEW numbered_half AS SELECT row_number() OVER (ORDER BY id) - 1 AS number, * FROM half_7;
CREATE VIEW numbered_ledger AS SELECT row_number() OVER (ORDER BY node, edge) - 1 AS number, * FROM ledger_7;

INSERT INTO half
SELECT number, server_side, client, server, port, protocol, class, via, candidates, source_nat, first_seen FROM numbered_half;
INSERT INTO clockwork SELECT number, rhythms FROM numbered_half JOIN clockwork_7 ON half = id;
INSERT INTO ledger SELECT number, node, edge FROM numbered_ledger;

-- The controller defines this function, which makes an entry of one row.
INSERT INTO half_journal
SELECT number, 0, 0, journal_entry(number, connections, failed, bytes_to_server, bytes_to_client, last_seen) FROM numbered_half;
INSERT INTO ledger_journal
SELECT number, 0, 0, journal_entry(number, connections, failed, bytes_to_server, bytes_to_client, last_seen) FROM numbered_ledger;

DROP VIEW numbered_half;
DROP VIEW numbered_ledger;
DROP TABLE half_7;
DROP TABLE ledger_7;
DROP TABLE clockwork_7;

-- Rhythms are written seldom, and must not pass to the next half with that id.
CREATE TRIGGER new_half AFTER INSERT ON half BEGIN DELETE FROM clockwork WHERE half = new.id; END;
