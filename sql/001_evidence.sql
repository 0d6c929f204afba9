-- Programs exchange times as whole microseconds since 1970.
CREATE FUNCTION to_micros(timestamptz) RETURNS bigint LANGUAGE sql STABLE
    RETURN (extract(epoch FROM $1) * 1000000)::bigint;
CREATE FUNCTION from_micros(bigint) RETURNS timestamptz LANGUAGE sql STABLE
    RETURN timestamptz 'epoch' + $1 * interval '1 microsecond';
CREATE FUNCTION rfc3339(timestamptz) RETURNS text LANGUAGE sql STABLE
    RETURN to_char($1 AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"');

CREATE TABLE token_keys (
    id smallint PRIMARY KEY,
    secret bytea NOT NULL
);

CREATE TABLE environments (
    id bigint PRIMARY KEY,     -- the 40 bits in its tokens
    name text NOT NULL UNIQUE,
    standing bigint NOT NULL,  -- the random bits of its standing tokens
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE nodes (
    name text PRIMARY KEY,
    announcement jsonb,
    last_seq bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    shipped_at timestamptz,
    retired_at timestamptz
);

CREATE TABLE api_keys (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    hash bytea NOT NULL UNIQUE,  -- SHA-256
    role text NOT NULL CHECK (role IN ('admin', 'run', 'read', 'node')),
    environment text REFERENCES environments (name),
    node text REFERENCES nodes,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz,
    CHECK ((role = 'run') = (environment IS NOT NULL) AND (role = 'node') = (node IS NOT NULL))
);
CREATE UNIQUE INDEX ON api_keys (name) WHERE revoked_at IS NULL;

-- One life of a node's process. `state` is a Stream (correlator/coverage/stream.hpp).
CREATE TABLE streams (
    id text NOT NULL,
    node text NOT NULL REFERENCES nodes,
    running boolean NOT NULL,
    heard_at timestamptz NOT NULL,
    state jsonb NOT NULL,
    PRIMARY KEY (node, id)
);

CREATE TABLE gaps (
    node text NOT NULL REFERENCES nodes,
    until timestamptz NOT NULL,
    gap jsonb NOT NULL
);
CREATE INDEX ON gaps (until);

CREATE TABLE barrier (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    latest bigint NOT NULL
);
INSERT INTO barrier (latest) VALUES (0);

CREATE TABLE controls (
    id text PRIMARY KEY,  -- the run in its token
    endpoint jsonb NOT NULL,
    through_proxy boolean NOT NULL,
    sent_at timestamptz NOT NULL,
    answered boolean,     -- null until its sender has finished with it
    seen boolean NOT NULL DEFAULT false
);
CREATE INDEX ON controls (sent_at);

CREATE TABLE runs (
    id text COLLATE "C" PRIMARY KEY,
    environment text NOT NULL REFERENCES environments (name),
    opened_by bigint REFERENCES api_keys,  -- null: a standing token's sighting opened it
    plan json NOT NULL,
    check_ids jsonb NOT NULL,              -- by the number in their tokens
    labels json NOT NULL,
    is_full boolean NOT NULL,              -- it has every check, for as long as its policy asks
    opened_at timestamptz NOT NULL,
    window_end timestamptz NOT NULL,       -- the deadline, until a report comes
    report jsonb,
    barrier bigint,                        -- issued when the window has ended
    barrier_at timestamptz,
    coverage json,                         -- settled with the first verdict, and never again
    verdict text CHECK (verdict IN ('FAIL', 'UNRESOLVED', 'PARTIAL')),
    revision integer NOT NULL DEFAULT 0,
    stale boolean NOT NULL DEFAULT false   -- it has hits that no verdict has weighed
);
CREATE INDEX ON runs (environment, id);
CREATE INDEX ON runs (window_end) WHERE verdict IS NULL OR stale;
CREATE INDEX ON runs (environment, window_end) WHERE is_full AND verdict IN ('PARTIAL', 'FAIL');
CREATE INDEX ON runs (environment, opened_at) WHERE opened_by IS NULL;

-- A run's sightings in sum, so that a verdict costs the same however many are stored.
CREATE TABLE hits (
    run text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    number integer NOT NULL,
    protocol text NOT NULL,
    late boolean NOT NULL,
    count bigint NOT NULL,
    time timestamptz NOT NULL,  -- these two are of the first
    source text NOT NULL,
    boxes text[] NOT NULL,      -- up to 20 of the names that came with a standing token
    PRIMARY KEY (run, number, protocol, late)
);

-- As a list of Hit (correlator/verdict/verdict.hpp).
CREATE FUNCTION hits_of(text, boolean) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(json_agg(json_build_object(
                'number', number, 'protocol', protocol, 'count', count, 'time', to_micros(time),
                'source', source, 'boxes', boxes) ORDER BY time), '[]')
            FROM hits WHERE run = $1 AND late = $2);
END $$;

CREATE TABLE verdicts (
    run text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    revision integer NOT NULL,
    decided_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    document json NOT NULL,
    PRIMARY KEY (run, revision)
);

-- Two tables, so that dropping junk never locks evidence. Both are partitioned by the database's
-- clock: a node's cannot be trusted to name a partition.
CREATE SEQUENCE sighting_ids;

CREATE TABLE unattributed_sightings (
    id bigint NOT NULL,
    stored_at timestamptz NOT NULL DEFAULT now(),
    time timestamptz NOT NULL,
    seq bigint NOT NULL,
    node text NOT NULL,
    protocol text NOT NULL,
    source inet NOT NULL,
    name text NOT NULL,
    detail json NOT NULL,
    raw bytea NOT NULL
) PARTITION BY RANGE (stored_at);
CREATE INDEX ON unattributed_sightings (id);

CREATE TABLE attributed_sightings (
    LIKE unattributed_sightings INCLUDING DEFAULTS,
    environment text NOT NULL,
    run text COLLATE "C" NOT NULL,
    check_id text NOT NULL
) PARTITION BY RANGE (stored_at);
CREATE INDEX ON attributed_sightings (id);
CREATE INDEX ON attributed_sightings (run, id);
CREATE INDEX ON attributed_sightings (environment, id);

CREATE VIEW sightings AS
    SELECT *, true AS attributed FROM attributed_sightings
    UNION ALL
    SELECT *, NULL::text, NULL::text COLLATE "C", NULL::text, false FROM unattributed_sightings;

CREATE TABLE partitions (
    name text PRIMARY KEY,
    parent text NOT NULL,
    until timestamptz NOT NULL
);

-- Makes sure that `parent` has a partition for the present `unit` (an hour or a month).
CREATE FUNCTION open_partition(parent text, unit text) RETURNS void LANGUAGE plpgsql
SET timezone = 'UTC' AS $$
DECLARE
    since timestamptz := date_trunc(unit, now());
    until timestamptz := since + ('1 ' || unit)::interval;
    child text := parent || to_char(since, '_YYYYMMDDHH24');
BEGIN
    INSERT INTO partitions VALUES (child, parent, until) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        -- Unlike CREATE ... PARTITION OF, attaching waits for no reader.
        EXECUTE format('CREATE TABLE %I (LIKE %I INCLUDING DEFAULTS)', child, parent);
        EXECUTE format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
                       parent, child, since, until);
    END IF;
END $$;

-- Takes `count` consecutive ids and returns the first. Until the transaction ends it holds a
-- shared advisory lock whose key is minus that id, from which readers learn what is in flight.
CREATE FUNCTION take_sighting_ids(count bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    first bigint;
BEGIN
    PERFORM pg_advisory_lock(7001);
    BEGIN
        first := (SELECT last_value + 1 FROM sighting_ids);
        PERFORM pg_advisory_xact_lock_shared(-first);
        PERFORM setval('sighting_ids', first + count - 1);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        PERFORM pg_advisory_unlock(7001);
        RAISE;
    END;
    PERFORM pg_advisory_unlock(7001);
    RETURN first;
END $$;

-- The highest id at or below which no sighting is still to be committed. A reader that keeps
-- under it can follow a cursor and miss nothing. It waits a little for ingests in flight.
CREATE FUNCTION sighting_horizon() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint := (SELECT last_value FROM sighting_ids);
    in_flight bigint;
BEGIN
    FOR attempt IN 1..200 LOOP
        SELECT min(-(classid::bigint << 32 | objid::bigint)) INTO in_flight FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >= 2147483648
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
        EXIT WHEN in_flight IS NULL OR in_flight > taken;
        PERFORM pg_sleep(0.005);
    END LOOP;
    RETURN least(taken, in_flight - 1);
END $$;

-- Drops partitions past their age (attributed ones: that end before that time), then
-- the oldest unattributed ones down to the size cap.
CREATE FUNCTION drop_old_sightings(unattributed interval, cap_bytes bigint, attributed timestamptz)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
    old record;
BEGIN
    FOR old IN
        SELECT name, until > now() AS current FROM (
            SELECT *, sum(pg_total_relation_size(name::regclass))
                      OVER (PARTITION BY parent ORDER BY until DESC) AS bytes
            FROM partitions) sized
        WHERE CASE parent WHEN 'attributed_sightings' THEN until < attributed
                          ELSE until < now() - unattributed OR bytes > cap_bytes END
        ORDER BY until
    LOOP
        IF old.current THEN
            EXECUTE format('TRUNCATE %I', old.name);
        ELSE
            EXECUTE format('DROP TABLE %I', old.name);
            DELETE FROM partitions WHERE name = old.name;
        END IF;
    END LOOP;
END $$;
