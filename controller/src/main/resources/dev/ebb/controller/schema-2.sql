-- Version 2 of the store adds applications and their history. A peer and a time are as in version 1.

-- What happened to a workload in the 1,024 minutes from minute 1,024 * block since 1970.
CREATE TABLE activity (
  block INTEGER NOT NULL,
  workload TEXT NOT NULL,
  -- An ebb.v1.Timeline.Step for each minute: 16 words of their low bits, then 16 of their high bits.
  -- A word is 64 bits, big-endian, with its first minute in the least bit.
  minutes BLOB NOT NULL,
  PRIMARY KEY (block, workload)
) STRICT, WITHOUT ROWID;

-- The name of each workload's application, so that names outlast a restart.
CREATE TABLE membership (
  workload TEXT PRIMARY KEY,
  application TEXT NOT NULL,
  since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
