-- Version 4 of the store puts two more sets of peaks, laid out as in version 3, at the start of a profile's history:
-- the highest CPU limit that has throttled the container, and then the kernel's own peak of its memory. 0 is unknown.

UPDATE profile SET history = unhex(hex(zeroblob(2 * (4 + 8 * 8))) || hex(history));
