-- Version 9 of the store keeps by when a workload's ready pods had all become ready, on the cluster's clock.
-- For a timer of an older version, the time of the last look is the best that is known.

ALTER TABLE timer ADD COLUMN ready_by INTEGER NOT NULL DEFAULT 0;
UPDATE timer SET ready_by = looked_at FROM progress;
