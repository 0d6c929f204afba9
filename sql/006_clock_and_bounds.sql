-- A webhook's pace is kept here, so that it holds for every correlator and across restarts.
ALTER TABLE webhooks
    ADD COLUMN paused_until timestamptz NOT NULL DEFAULT '-infinity',
    ADD COLUMN failures integer NOT NULL DEFAULT 0,  -- of its latest posts, in a row
    ADD COLUMN failure text;                         -- of the last one

-- An era is the time between two steps of the database's clock. It is named by the barrier that
-- began it, so a heartbeat's barrier tells in which era it heard the time. Barriers are `lead`
-- ahead of the clock, which keeps them growing evenly across a step.
ALTER TABLE barrier ADD COLUMN era bigint NOT NULL DEFAULT 0,
                    ADD COLUMN lead bigint NOT NULL DEFAULT 0;

-- The latest 1,000.
CREATE TABLE clock_steps (
    era bigint PRIMARY KEY,
    at timestamptz NOT NULL,
    step bigint NOT NULL  -- in microseconds; negative if the clock went back
);

-- Each transaction begins with this, so that it lies wholly before or after a note_clock_step().
CREATE FUNCTION read_clock() RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7006);
    RETURN (SELECT json_build_object('time', to_micros(now()), 'era', era) FROM barrier);
END $$;

-- A time that has passed, as the clock would have told it after its step. Old ones stay.
CREATE FUNCTION moved(past bigint, present bigint, step bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN past < least(present, present - step) - 86400000000 THEN past
                ELSE least(past + step, present) END;

CREATE FUNCTION moved(past timestamptz, present bigint, step bigint) RETURNS timestamptz
    LANGUAGE sql STABLE RETURN from_micros(moved(to_micros(past), present, step));

-- The same for those members of a document.
CREATE FUNCTION moved(document jsonb, members text[], present bigint, step bigint) RETURNS jsonb
    LANGUAGE sql STABLE
    RETURN document || (SELECT jsonb_object_agg(name, moved((document ->> name)::bigint, present, step))
                        FROM unnest(members) name);

-- Moves all times that a verdict may still need by the step, so that their distances hold. Its size
-- is an estimate, so it is also a gap for each run that has no verdict. Returns the new era.
CREATE FUNCTION note_clock_step(present bigint, size bigint, known_era bigint, cause text)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    span interval := size * interval '1 microsecond';
    -- A minute on, and so above any barrier that a failover has lost.
    new_era bigint := (SELECT greatest(latest, known_era, present - size + lead) FROM barrier) + 60000000;
BEGIN
    UPDATE barrier SET latest = new_era, era = new_era, lead = new_era - present;
    UPDATE runs
    SET opened_at = least(opened_at + span, from_micros(present)), window_end = window_end + span,
        barrier = CASE WHEN barrier IS NOT NULL THEN new_era END,
        barrier_at = moved(barrier_at, present, size)
    WHERE verdict IS NULL;
    UPDATE controls SET sent_at = moved(sent_at, present, size);
    UPDATE streams SET heard_at = moved(heard_at, present, size),
                       state = moved(state, '{up_from, heard_at, arrival_floor}', present, size)
    WHERE heard_at <> moved(heard_at, present, size);
    UPDATE gaps SET until = moved(until, present, size), gap = moved(gap, '{from, to}', present, size)
    WHERE until <> moved(until, present, size);
    UPDATE nodes SET created_at = moved(created_at, present, size);
    UPDATE webhooks SET seen_at = seen_at + span, paused_until = paused_until + span;
    UPDATE outbox SET next_at = next_at + span;
    UPDATE challenges SET expires_at = expires_at + span;
    UPDATE clock_steps SET at = moved(at, present, size);

    INSERT INTO clock_steps VALUES (new_era, from_micros(present), size);
    DELETE FROM clock_steps WHERE era IN (SELECT era FROM clock_steps ORDER BY era DESC OFFSET 1000);
    INSERT INTO gaps
    SELECT name, from_micros(present), jsonb_build_object(
        'kind', 'loss', 'node', '', 'cause', cause, 'endpoints', announcement -> 'endpoints',
        'from', least(present, (SELECT to_micros(min(window_end)) FROM runs WHERE verdict IS NULL)),
        'to', present)
    FROM nodes WHERE retired_at IS NULL AND announcement IS NOT NULL;
    RETURN new_era;
END $$;

-- What each run's sightings take. Its columns are those of Usage (correlator/ingest/quota.hpp).
CREATE TABLE run_usage (
    run text COLLATE "C" PRIMARY KEY,  -- with the day after it, if it is not in `runs`
    bytes bigint NOT NULL,
    left_out bigint NOT NULL,
    firsts jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON run_usage (created_at);

CREATE FUNCTION usage_key(run text) RETURNS text LANGUAGE sql STABLE
    RETURN CASE WHEN EXISTS (SELECT FROM runs WHERE id = run COLLATE "C") THEN run
                ELSE run || ' ' || left(rfc3339(now()), 10) END;

-- A record with several tokens has a row for each, and its bytes in the last of them alone.
CREATE FUNCTION raw_of(id bigint, raw bytea, attributed boolean) RETURNS bytea LANGUAGE sql STABLE
    RETURN CASE WHEN octet_length(raw) > 0 OR NOT attributed THEN raw ELSE (
        SELECT later.raw FROM attributed_sightings later
        WHERE later.id > raw_of.id AND octet_length(later.raw) > 0 ORDER BY later.id LIMIT 1) END;
