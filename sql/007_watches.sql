-- A watch's times are microseconds since its run opened, which a step of the clock leaves alone.
CREATE FUNCTION micros_since(past timestamptz) RETURNS bigint LANGUAGE sql STABLE
    RETURN to_micros(now()) - to_micros(past);

ALTER TABLE runs
    ADD COLUMN fails_fast boolean NOT NULL DEFAULT false,
    ADD COLUMN cut_short boolean NOT NULL DEFAULT false,  -- a leak has ended it
    ADD COLUMN last_round integer NOT NULL DEFAULT 0,
    ADD COLUMN ended_after bigint,                        -- these two as its launcher told them
    ADD COLUMN ending text;

CREATE TABLE watches (
    run text COLLATE "C" PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    tally json NOT NULL DEFAULT '{}'  -- a WatchTally (common/model/watch_tally.hpp)
);

-- Those that are not yet in their watch's tally.
CREATE TABLE rounds (
    run text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    number integer NOT NULL,
    began bigint NOT NULL,
    lag bigint,                  -- these two are set with the last part of its report
    reported_after bigint,
    window_end bigint NOT NULL,  -- its deadline, until then
    report jsonb NOT NULL DEFAULT '{}',
    barrier bigint,              -- issued when the window has ended
    barrier_after bigint,
    PRIMARY KEY (run, number)
);
