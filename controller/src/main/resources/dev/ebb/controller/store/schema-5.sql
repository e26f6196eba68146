-- Version 5 of the store keeps what has been learnt of clockwork, for each half that has some.

-- `rhythms` is big-endian, and its times are milliseconds since 1970. It has two longs: up to when the half's traffic was
-- judged, and when it last had any that was no clockwork. Then come the rhythms of the bytes to the server, of those to the
-- client, and of empty connections: a byte for their number and, for each, four doubles (period, jitter, size, spread),
-- two longs (the number of beats, the last one's time) and two bytes: 1 if its connection is kept alive, and 1 if a beat
-- has come in two reports.
CREATE TABLE clockwork (
  half INTEGER PRIMARY KEY,
  rhythms BLOB NOT NULL
) STRICT;
