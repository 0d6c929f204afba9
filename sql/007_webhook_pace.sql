-- A webhook's pace is kept here, so that it holds for every correlator and across restarts.
ALTER TABLE webhooks
    ADD COLUMN paused_until timestamptz NOT NULL DEFAULT '-infinity',
    ADD COLUMN failures integer NOT NULL DEFAULT 0,  -- of its latest posts, in a row
    ADD COLUMN failure text;                         -- of the last one
