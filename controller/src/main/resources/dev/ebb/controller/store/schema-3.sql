-- Version 3 of the store, the first that was released.
-- A released file is never edited: a change is a new schema-N.sql.
-- A time is nanoseconds since 1970; the least and the greatest integer stand for "before" and "after" all times.
-- A peer is group/kind/namespace/name, each part percent-encoded. In a list, a space follows each item.

-- One side's view of an edge.
CREATE TABLE half (
  id INTEGER PRIMARY KEY,
  server_side INTEGER NOT NULL,
  client TEXT NOT NULL,
  server TEXT NOT NULL,
  port INTEGER NOT NULL,
  protocol INTEGER NOT NULL, -- ebb.v1.Protocol
  class INTEGER NOT NULL, -- ebb.v1.Edge.Class
  via TEXT NOT NULL, -- peer:port, or empty
  candidates TEXT NOT NULL, -- a list of peer:port
  connections INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  bytes_to_server INTEGER NOT NULL,
  bytes_to_client INTEGER NOT NULL,
  first_seen INTEGER NOT NULL,
  last_seen INTEGER NOT NULL
) STRICT;

CREATE TABLE agent (
  node TEXT PRIMARY KEY,
  run TEXT NOT NULL,
  ended_runs TEXT NOT NULL, -- a list
  revision INTEGER NOT NULL,
  covered_from INTEGER NOT NULL,
  covered_to INTEGER NOT NULL,
  covered_by TEXT NOT NULL, -- a run
  trusted_from INTEGER NOT NULL,
  heard_at INTEGER NOT NULL
) STRICT;

-- Apart from agent, which changes every second.
CREATE TABLE agent_pods (
  node TEXT PRIMARY KEY,
  pods BLOB NOT NULL -- ebb.v1.Heartbeat.Pods
) STRICT;

-- The totals of each agent's edges that the halves include.
CREATE TABLE ledger (
  node TEXT NOT NULL,
  edge INTEGER NOT NULL,
  connections INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  bytes_to_server INTEGER NOT NULL,
  bytes_to_client INTEGER NOT NULL,
  last_seen INTEGER NOT NULL,
  PRIMARY KEY (node, edge)
) STRICT, WITHOUT ROWID;

CREATE TABLE timer (
  workload TEXT PRIMARY KEY,
  covered_from INTEGER NOT NULL,
  nodes TEXT NOT NULL -- a list, percent-encoded
) STRICT, WITHOUT ROWID;

CREATE TABLE gap (
  id TEXT PRIMARY KEY,
  gap BLOB NOT NULL -- ebb.v1.Gap
) STRICT;

-- One row: when the timers were last stepped.
CREATE TABLE progress (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  looked_at INTEGER NOT NULL
) STRICT;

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

CREATE TABLE profile (
  workload TEXT NOT NULL,
  container TEXT NOT NULL,
  -- Big-endian, with times in milliseconds since 1970:
  --   for the time observed, then the time in use: its length and its end (64 bits each)
  --   for CPU in millicores, then memory in bytes:
  --     a histogram of all the time, then of the time in use: the first bucket and their number (16 bits each), and
  --       each one's seconds (a 32-bit float). Bucket N holds the values up to 1.05 to the power of N.
  --     the peaks, then those of start-ups: the latest day since 1970 (32 bits), and 8 values, the latest first (64 bits)
  --   only if it has run out of memory: when, when that was noticed, and its request and limit (64 bits each)
  history BLOB NOT NULL,
  PRIMARY KEY (workload, container)
) STRICT;
