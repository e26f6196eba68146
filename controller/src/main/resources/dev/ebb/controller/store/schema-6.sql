-- Version 6 of the store marks the halves on which source NAT may hide who calls: on a client's side, calls that the server may
-- have seen from another address; on a server's side, calls from an address that others hide behind.

ALTER TABLE half ADD COLUMN source_nat INTEGER NOT NULL DEFAULT 0;
