-- Version 3 of the store adds what containers have used. A peer is as in version 1.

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
