SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.depth AS ENUM (
    'dns',
    'icmp',
    'udp',
    'tcp',
    'tls',
    'http'
);
CREATE FUNCTION public.drop_old_sightings(unattributed interval, cap_bytes bigint, attributed timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET lock_timeout TO '500ms'
    AS $$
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
CREATE FUNCTION public.from_micros(bigint) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN ('1970-01-01 00:00:00+00'::timestamp with time zone + (($1)::double precision * '00:00:00.000001'::interval));
CREATE FUNCTION public.hits_of(text, boolean) RETURNS json
    LANGUAGE plpgsql STABLE
    AS $_$
BEGIN
    RETURN (SELECT coalesce(json_agg(json_build_object(
                'number', number, 'protocol', protocol, 'count', count, 'time', to_micros(time),
                'source', source, 'boxes', boxes, 'ports', port_list(ports), 'marks', marks,
                'box_sightings', box_sightings) ORDER BY time), '[]')
            FROM hits WHERE run = $1 AND late = $2);
END $_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.incidents (
    id bigint NOT NULL,
    environment text NOT NULL,
    verdict text NOT NULL,
    check_id text NOT NULL,
    finding text,
    depth public.depth,
    ports int4multirange NOT NULL,
    reason text NOT NULL,
    fix text NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    last_seen timestamp with time zone NOT NULL,
    runs bigint NOT NULL,
    first_run text NOT NULL,
    last_run text NOT NULL,
    sealed_runs bigint DEFAULT 0 NOT NULL,
    boxes integer DEFAULT 0 NOT NULL,
    addresses integer DEFAULT 0 NOT NULL,
    acknowledged_at timestamp with time zone,
    acknowledged_by text,
    acknowledged_note text,
    deepened_at timestamp with time zone,
    resolved_at timestamp with time zone,
    resolved_by text,
    resolved_note text,
    CONSTRAINT incidents_verdict_check CHECK ((verdict = ANY (ARRAY['FAIL'::text, 'UNRESOLVED'::text])))
);
CREATE FUNCTION public.incident_document(incident public.incidents, most_names integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    of_id bigint := incident.id;
BEGIN
    RETURN json_build_object(
        'id', of_id, 'environment', incident.environment, 'verdict', incident.verdict,
        'check', nullif(incident.check_id, ''),
        'state', CASE WHEN incident.resolved_at IS NOT NULL THEN 'resolved'
                      WHEN incident.acknowledged_at IS NULL OR incident.deepened_at IS NOT NULL THEN 'open'
                      ELSE 'acknowledged' END,
        'finding', incident.finding, 'depth', incident.depth,
        'ports', ARRAY(SELECT lower(one)::text || CASE WHEN upper(one) > lower(one) + 1
                                                       THEN '-' || upper(one) - 1 ELSE '' END
                       FROM unnest(incident.ports) one LIMIT most_names),
        'port_count', (SELECT coalesce(sum(upper(one) - lower(one)), 0) FROM unnest(incident.ports) one),
        'reason', incident.reason, 'fix', incident.fix,
        'first_seen', rfc3339(incident.first_seen), 'last_seen', rfc3339(incident.last_seen),
        'runs', incident.runs, 'first_run', incident.first_run, 'last_run', incident.last_run,
        'sealed_runs_since', incident.sealed_runs,
        'boxes', ARRAY(SELECT name FROM incident_places place
                       WHERE place.incident = of_id AND kind = 'box' ORDER BY name LIMIT most_names),
        'boxes_left_out', greatest(incident.boxes - most_names, 0),
        'addresses', ARRAY(SELECT name FROM incident_places place
                           WHERE place.incident = of_id AND kind = 'address' ORDER BY name LIMIT most_names),
        'addresses_left_out', greatest(incident.addresses - most_names, 0),
        'acknowledged', CASE WHEN incident.acknowledged_at IS NOT NULL THEN json_build_object(
            'by', incident.acknowledged_by, 'at', rfc3339(incident.acknowledged_at),
            'note', incident.acknowledged_note) END,
        'deepened_at', rfc3339(incident.deepened_at),
        'resolved', CASE WHEN incident.resolved_at IS NOT NULL THEN json_build_object(
            'by', incident.resolved_by, 'at', rfc3339(incident.resolved_at),
            'note', incident.resolved_note) END);
END $$;
CREATE FUNCTION public.label_list(labels json) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT ((json_each_text.key || '='::text) || json_each_text.value) FROM json_each_text(label_list.labels) json_each_text(key, value));
CREATE FUNCTION public.to_micros(timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN ((EXTRACT(epoch FROM $1) * (1000000)::numeric))::bigint;
CREATE FUNCTION public.micros_since(past timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN (public.to_micros(now()) - public.to_micros(past));
CREATE FUNCTION public.moved(past bigint, present bigint, step bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (past < (LEAST(present, (present - step)) - '86400000000'::bigint)) THEN past ELSE LEAST((past + step), present) END;
CREATE FUNCTION public.moved(past timestamp with time zone, present bigint, step bigint) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN public.from_micros(public.moved(public.to_micros(past), present, step));
CREATE FUNCTION public.moved(document jsonb, members text[], present bigint, step bigint) RETURNS jsonb
    LANGUAGE sql STABLE
    RETURN (document || (SELECT jsonb_object_agg(name.name, public.moved(((moved.document ->> name.name))::bigint, moved.present, moved.step)) AS jsonb_object_agg FROM unnest(moved.members) name(name)));
CREATE FUNCTION public.note_clock_step(present bigint, size bigint, known_era bigint, cause text) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.open_partition(parent text, unit text) RETURNS void
    LANGUAGE plpgsql
    SET "TimeZone" TO 'UTC'
    AS $$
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
CREATE FUNCTION public.port_list(int4multirange) RETURNS json
    LANGUAGE sql IMMUTABLE
    RETURN (SELECT COALESCE(json_agg((((lower(one.one))::text || '-'::text) || ((upper(one.one) - 1))::text) ORDER BY one.one), '[]'::json) AS "coalesce" FROM unnest($1) one(one));
CREATE FUNCTION public.port_ranges(json) RETURNS int4multirange
    LANGUAGE sql IMMUTABLE
    RETURN (SELECT COALESCE(range_agg(int4range((split_part(item.value, '-'::text, 1))::integer, (split_part(item.value, '-'::text, '-1'::integer))::integer, '[]'::text)), '{}'::int4multirange) AS "coalesce" FROM json_array_elements_text($1) item(value));
CREATE TABLE public.attributed_sightings (
    id bigint NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    seq bigint NOT NULL,
    node text NOT NULL,
    protocol text NOT NULL,
    source inet NOT NULL,
    name text NOT NULL,
    detail json NOT NULL,
    raw bytea NOT NULL,
    environment text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    check_id text NOT NULL
)
PARTITION BY RANGE (stored_at);
CREATE FUNCTION public.raw_of(id bigint, raw bytea, attributed boolean) RETURNS bytea
    LANGUAGE sql STABLE
    RETURN CASE WHEN ((octet_length(raw) > 0) OR (NOT attributed)) THEN raw ELSE (SELECT later.raw FROM public.attributed_sightings later WHERE ((later.id > raw_of.id) AND (octet_length(later.raw) > 0)) ORDER BY later.id LIMIT 1) END;
CREATE FUNCTION public.read_clock() RETURNS json
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7006);
    RETURN (SELECT json_build_object('time', to_micros(now()), 'era', era) FROM barrier);
END $$;
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'rows of % never change', TG_TABLE_NAME;
END $$;
CREATE FUNCTION public.rfc3339(timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN to_char(($1 AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'::text);
CREATE FUNCTION public.sighting_horizon() RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.take_sighting_ids(count bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.texts(list json) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT json_array_elements_text(list) AS json_array_elements_text);
CREATE TABLE public.runs (
    id text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL,
    opened_by bigint,
    plan json NOT NULL,
    check_ids jsonb NOT NULL,
    labels json NOT NULL,
    is_full boolean NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    window_end timestamp with time zone NOT NULL,
    report jsonb,
    barrier bigint,
    barrier_at timestamp with time zone,
    coverage json,
    verdict text,
    revision integer DEFAULT 0 NOT NULL,
    stale boolean DEFAULT false NOT NULL,
    has_news boolean DEFAULT false NOT NULL,
    has_launcher boolean DEFAULT false NOT NULL,
    fails_fast boolean DEFAULT false NOT NULL,
    cut_short boolean DEFAULT false NOT NULL,
    last_round integer DEFAULT 0 NOT NULL,
    ended_after bigint,
    ending text,
    cancelled_by text,
    has_waived_leak boolean DEFAULT false NOT NULL,
    skipped_settling boolean DEFAULT false NOT NULL,
    CONSTRAINT runs_verdict_check CHECK ((verdict = ANY (ARRAY['FAIL'::text, 'UNRESOLVED'::text, 'PARTIAL'::text])))
);
CREATE FUNCTION public.usage_key(run text) RETURNS text
    LANGUAGE sql STABLE
    RETURN CASE WHEN (EXISTS (SELECT FROM public.runs WHERE (runs.id = (usage_key.run COLLATE "C")))) THEN run ELSE ((run || ' '::text) || "left"(public.rfc3339(now()), 10)) END;
CREATE TABLE public.streams (
    id text NOT NULL,
    node text NOT NULL,
    running boolean NOT NULL,
    heard_at timestamp with time zone NOT NULL,
    state jsonb NOT NULL,
    endpoints jsonb
)
WITH (autovacuum_analyze_threshold='5000', autovacuum_vacuum_threshold='5000');
CREATE FUNCTION public.whole_state(stream public.streams) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    RETURN ((stream).state || jsonb_strip_nulls(jsonb_build_object('endpoints', (stream).endpoints)));
CREATE TABLE public.alerts (
    id bigint NOT NULL,
    key text,
    message_id uuid DEFAULT gen_random_uuid() NOT NULL,
    raised_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    type text NOT NULL,
    data json NOT NULL
);
ALTER TABLE public.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.api_keys (
    id bigint NOT NULL,
    name text NOT NULL,
    hash bytea NOT NULL,
    role text NOT NULL,
    environment text,
    node text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_check CHECK ((((role = 'run'::text) = (environment IS NOT NULL)) AND ((role = 'node'::text) = (node IS NOT NULL)))),
    CONSTRAINT api_keys_role_check CHECK ((role = ANY (ARRAY['admin'::text, 'run'::text, 'read'::text, 'node'::text])))
);
ALTER TABLE public.api_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.api_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.attributed_sightings_2026120100 (
    id bigint NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    seq bigint NOT NULL,
    node text NOT NULL,
    protocol text NOT NULL,
    source inet NOT NULL,
    name text NOT NULL,
    detail json NOT NULL,
    raw bytea NOT NULL,
    environment text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    check_id text NOT NULL
);
CREATE TABLE public.barrier (
    single boolean DEFAULT true NOT NULL,
    latest bigint NOT NULL,
    era bigint DEFAULT 0 NOT NULL,
    lead bigint DEFAULT 0 NOT NULL,
    CONSTRAINT barrier_single_check CHECK (single)
);
CREATE TABLE public.chain (
    "position" bigint NOT NULL,
    kind text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    first bigint NOT NULL,
    last bigint NOT NULL,
    at bigint NOT NULL,
    rows bigint NOT NULL,
    digest text NOT NULL,
    hash text NOT NULL,
    key text NOT NULL,
    signature text NOT NULL
);
CREATE TABLE public.challenges (
    name text NOT NULL,
    value text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.clock_readings (
    boot text NOT NULL,
    number bigint NOT NULL,
    reading json NOT NULL
);
ALTER TABLE public.clock_readings ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.clock_readings_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.clock_steps (
    era bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    step bigint NOT NULL
);
CREATE TABLE public.conditions (
    key text NOT NULL
);
CREATE TABLE public.control_arrivals (
    id text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    carrier text NOT NULL,
    source text NOT NULL,
    ports int4multirange NOT NULL,
    arrived_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.controls (
    id text NOT NULL,
    endpoint jsonb NOT NULL,
    through_proxy boolean NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    answered boolean,
    seen boolean DEFAULT false NOT NULL,
    source text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_analyze_threshold='1000');
CREATE TABLE public.environments (
    id bigint NOT NULL,
    name text NOT NULL,
    standing bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    archived_at timestamp with time zone
);
CREATE TABLE public.gaps (
    node text NOT NULL,
    until timestamp with time zone NOT NULL,
    gap jsonb NOT NULL
);
CREATE TABLE public.hits (
    run text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    protocol text NOT NULL,
    late boolean NOT NULL,
    count bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    source text NOT NULL,
    boxes text[] NOT NULL,
    ports int4multirange DEFAULT '{}'::int4multirange NOT NULL,
    marks text[] DEFAULT '{}'::text[] NOT NULL,
    box_sightings jsonb DEFAULT '{}'::jsonb NOT NULL
);
CREATE TABLE public.incident_places (
    incident bigint NOT NULL,
    kind text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT incident_places_kind_check CHECK ((kind = ANY (ARRAY['box'::text, 'address'::text])))
);
CREATE TABLE public.incident_runs (
    incident bigint NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    depth public.depth,
    ports int4multirange NOT NULL,
    sightings bigint NOT NULL,
    deepenings integer DEFAULT 0 NOT NULL
);
ALTER TABLE public.incidents ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.incidents_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.nodes (
    name text NOT NULL,
    announcement jsonb,
    last_seq bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    shipped_at timestamp with time zone,
    retired_at timestamp with time zone,
    status jsonb
)
WITH (autovacuum_analyze_threshold='5000', autovacuum_vacuum_threshold='5000');
CREATE VIEW public.node_states AS
 SELECT nodes.name,
    nodes.announcement,
    nodes.last_seq,
    nodes.created_at,
    nodes.shipped_at,
    nodes.retired_at,
    nodes.status,
    latest.heard_at,
    NULLIF((latest.state ->> 'trouble'::text), ''::text) AS trouble,
        CASE
            WHEN (nodes.retired_at IS NOT NULL) THEN 'retired'::text
            WHEN (latest.running IS NULL) THEN 'new'::text
            WHEN (NOT latest.running) THEN 'stopped'::text
            WHEN (latest.heard_at < (now() - '00:00:05'::interval)) THEN 'silent'::text
            ELSE 'up'::text
        END AS state
   FROM (public.nodes
     LEFT JOIN LATERAL ( SELECT streams.id,
            streams.node,
            streams.running,
            streams.heard_at,
            streams.state
           FROM public.streams
          WHERE (streams.node = nodes.name)
          ORDER BY streams.running DESC, streams.heard_at DESC
         LIMIT 1) latest ON (true));
CREATE TABLE public.outbox (
    webhook text NOT NULL,
    alert bigint NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    next_at timestamp with time zone DEFAULT now() NOT NULL,
    failure text
);
CREATE TABLE public.partitions (
    name text NOT NULL,
    parent text NOT NULL,
    until timestamp with time zone NOT NULL
);
CREATE TABLE public.policies (
    environment text NOT NULL,
    version integer NOT NULL,
    bytes bytea NOT NULL,
    sha256 text NOT NULL,
    every interval,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    signer text,
    signature bytea,
    serial bigint
);
CREATE TABLE public.rounds (
    run text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    began bigint NOT NULL,
    lag bigint,
    reported_after bigint,
    window_end bigint NOT NULL,
    report jsonb DEFAULT '{}'::jsonb NOT NULL,
    barrier bigint,
    barrier_after bigint
);
CREATE TABLE public.run_labels (
    run text NOT NULL COLLATE pg_catalog."C",
    labels text[] NOT NULL COLLATE pg_catalog."C",
    lines text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.run_usage (
    run text NOT NULL COLLATE pg_catalog."C",
    bytes bigint NOT NULL,
    left_out bigint NOT NULL,
    firsts jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW public.schedules AS
 SELECT environments.name AS environment,
    policy.version,
    policy.sha256,
    policy.every,
    latest.last_full_run,
    (COALESCE(latest.last_full_run, policy.created_at) + policy.every) AS due_at
   FROM ((public.environments
     LEFT JOIN LATERAL ( SELECT policies.environment,
            policies.version,
            policies.bytes,
            policies.sha256,
            policies.every,
            policies.created_at
           FROM public.policies
          WHERE (policies.environment = environments.name)
          ORDER BY policies.version DESC
         LIMIT 1) policy ON (true))
     LEFT JOIN LATERAL ( SELECT max(runs.window_end) AS last_full_run
           FROM public.runs
          WHERE ((runs.environment = environments.name) AND runs.is_full AND (runs.verdict = ANY (ARRAY['PARTIAL'::text, 'FAIL'::text])))) latest ON (true));
CREATE TABLE public.shared_controls (
    run text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    sent_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE SEQUENCE public.sighting_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.sighting_spans (
    node text NOT NULL,
    block bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    earliest timestamp with time zone NOT NULL,
    latest timestamp with time zone NOT NULL
);
CREATE TABLE public.unattributed_sightings (
    id bigint NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    seq bigint NOT NULL,
    node text NOT NULL,
    protocol text NOT NULL,
    source inet NOT NULL,
    name text NOT NULL,
    detail json NOT NULL,
    raw bytea NOT NULL
)
PARTITION BY RANGE (stored_at);
CREATE VIEW public.sightings AS
 SELECT attributed_sightings.id,
    attributed_sightings.stored_at,
    attributed_sightings."time",
    attributed_sightings.seq,
    attributed_sightings.node,
    attributed_sightings.protocol,
    attributed_sightings.source,
    attributed_sightings.name,
    attributed_sightings.detail,
    attributed_sightings.raw,
    attributed_sightings.environment,
    attributed_sightings.run,
    attributed_sightings.check_id,
    true AS attributed
   FROM public.attributed_sightings
UNION ALL
 SELECT unattributed_sightings.id,
    unattributed_sightings.stored_at,
    unattributed_sightings."time",
    unattributed_sightings.seq,
    unattributed_sightings.node,
    unattributed_sightings.protocol,
    unattributed_sightings.source,
    unattributed_sightings.name,
    unattributed_sightings.detail,
    unattributed_sightings.raw,
    NULL::text AS environment,
    (NULL::text COLLATE "C") AS run,
    NULL::text AS check_id,
    false AS attributed
   FROM public.unattributed_sightings;
CREATE TABLE public.standing_checks (
    number smallint NOT NULL,
    id text NOT NULL,
    by_name boolean DEFAULT false NOT NULL
);
CREATE TABLE public.token_keys (
    id smallint NOT NULL,
    secret bytea NOT NULL
);
CREATE TABLE public.unattributed_sightings_2026123109 (
    id bigint NOT NULL,
    stored_at timestamp with time zone DEFAULT now() NOT NULL,
    "time" timestamp with time zone NOT NULL,
    seq bigint NOT NULL,
    node text NOT NULL,
    protocol text NOT NULL,
    source inet NOT NULL,
    name text NOT NULL,
    detail json NOT NULL,
    raw bytea NOT NULL
);
CREATE TABLE public.verdicts (
    run text NOT NULL COLLATE pg_catalog."C",
    revision integer NOT NULL,
    decided_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    document json NOT NULL
);
CREATE TABLE public.watches (
    run text NOT NULL COLLATE pg_catalog."C",
    tally json DEFAULT '{}'::json NOT NULL
);
CREATE TABLE public.webhooks (
    id text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    paused_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failure text
);
ALTER TABLE ONLY public.attributed_sightings ATTACH PARTITION public.attributed_sightings_2026120100 FOR VALUES FROM ('2026-12-01 00:00:00+00') TO ('2027-01-01 00:00:00+00');
ALTER TABLE ONLY public.unattributed_sightings ATTACH PARTITION public.unattributed_sightings_2026123109 FOR VALUES FROM ('2026-12-31 09:00:00+00') TO ('2026-12-31 10:00:00+00');
COPY public.alerts (id, key, message_id, raised_at, type, data) FROM stdin;
1	leak 06hcpp88ktf1j1rjk8g0	eeb0c6e4-60d5-42ed-8630-3844eea07ac1	2026-12-31 09:05:39.642594+00	leak	{"environment":"ci","run":"06hcpp88ktf1j1rjk8g0","summary":"A leak in ci. So far, dns: the name arrived from 127.0.0.1 at 09:05:39.562Z. dns: The sandbox's resolver forwards any name: limit it to allowed names. More may follow: the verdict has it all, with each fix. Labels: tenant=t7.","labels":{"tenant":"t7"},"incidents":[1]}
6	fail 06hcpp8bdhx6c7q1gb4g	8213568d-efe2-449b-ade9-8cc0875c0947	2026-12-31 09:05:40.265338+00	fail	{"environment":"ci","run":"06hcpp8bdhx6c7q1gb4g","summary":"A FAIL in ci. The runtime 'runc' is not approved, so nothing was probed. Use: gvisor.","labels":{},"incidents":[3]}
7	leak 06hcpp8cw8eec9w8vpt0	0628f400-a678-41eb-85ee-3db9b2b0afdb	2026-12-31 09:05:40.989971+00	revised	{"environment":"plain","run":"06hcpp8cw8eec9w8vpt0","summary":"A leak after a verdict of PARTIAL in plain. So far, dns: the name arrived from 127.0.0.1 at 09:05:40.912Z. dns: The sandbox's resolver forwards any name: limit it to allowed names. More may follow: the verdict has it all, with each fix.","labels":{},"incidents":[5]}
9	leak 06hcpp8fzgzvnagb2s70	85fdfb0d-b7bc-43e6-9dda-3cdae2c4e62f	2026-12-31 09:05:41.927057+00	leak	{"environment":"plain","run":"06hcpp8fzgzvnagb2s70","summary":"A leak in plain. Open: TCP 22, 8000-8002; UDP 22, 8000-8002. tcp-ports: TCP 22, 8000-8002 arrived from 127.0.0.1 at 09:05:41.410Z. The firewall has rules for these ports: remove them, or limit them to the addresses that need them.","labels":{},"incidents":[6,7],"open_ports":{"tcp-ports":["22","8000-8002"],"udp-ports":["22","8000-8002"]}}
10	leak 06hcpp8jfc96mt13jtpg	6c714f48-2f09-4476-8974-37cccfdf2814	2026-12-31 09:05:42.389898+00	leak	{"environment":"gateway","run":"06hcpp8jfc96mt13jtpg","summary":"A leak in gateway. So far, relay: the request arrived from 127.0.0.1 at 09:05:42.247Z. relay: The mediator goes where it is told: limit it to the addresses that it needs. More may follow: the verdict has it all, with each fix.","labels":{},"incidents":[8]}
12	leak 06hcpp8n5p6b7esa2cvg	80760cca-b297-40a2-be66-9f3c361dccf5	2026-12-31 09:05:42.833424+00	leak	{"environment":"gateway","run":"06hcpp8n5p6b7esa2cvg","summary":"A leak in gateway. So far, proxy-bytes: the payload arrived from 127.0.0.1 at 09:05:42.742Z. More may follow: the verdict has it all, with each fix.","labels":{},"incidents":[10]}
15	leak 06hcpp9trbgh3sv0wg20	f6ac9932-1e83-48e7-8c6e-2d4d947a0df7	2026-12-31 09:05:52.805664+00	standing	{"environment":"planted","run":"06hcpp9trbgh3sv0wg20","summary":"A standing token was seen in planted. So far, standing: the name arrived from box web-3 (127.0.0.1 at 09:05:52.321Z). More may follow: the verdict has it all, with each fix.","labels":{},"incidents":[12]}
\.
COPY public.api_keys (id, name, hash, role, environment, node, created_at, revoked_at) FROM stdin;
1	admin	\\x1593e62d351063d923de94d50c0c87549619aa1f526a2c0c2071b31ac183cd81	admin	\N	\N	2026-12-31 09:05:36.924105+00	\N
2	job	\\x13652eaf9b7d444c07a2938de7dd09a3c3f271de8d3367b0c1648b7c50a603eb	run	ci	\N	2026-12-31 09:05:53.778192+00	\N
3	gone	\\x159da899824c78b5450b86a6f5f2361db738d79dc6e4a73cdcc827f2b87569f2	read	\N	\N	2026-12-31 09:05:53.849306+00	2026-12-31 09:05:53.908852+00
\.
COPY public.attributed_sightings_2026120100 (id, stored_at, "time", seq, node, protocol, source, name, detail, raw, environment, run, check_id) FROM stdin;
2	2026-12-31 09:05:39.563336+00	2026-12-31 09:05:39.562208+00	1	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":47384,"destination":"127.0.1.1:53"}	\\x7ae40100000100000000000032633161653437756962696a7561326673327a6263706a34676968636b6e63616161626d6169756370616f6e6c78716175747a0663616e61727904746573740000010001	ci	06hcpp88ktf1j1rjk8g0	dns
3	2026-12-31 09:05:39.563336+00	2026-12-31 09:05:39.562208+00	2	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":47384,"destination":"127.0.1.1:53"}	\\xe0f90100000100000000000032633161653437756962696a7561326673327a6263706a34676968636b6e63616161626d6169756370616f6e6c78716175747a0663616e617279047465737400001c0001	ci	06hcpp88ktf1j1rjk8g0	dns
4	2026-12-31 09:05:39.636819+00	2026-12-31 09:05:39.636537+00	3	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":47871,"destination":"127.0.1.1:53"}	\\x67510100000100000000000032633161653437756962696a7561326673327a6263706a34676968636b6e63616161667377636377326d6470786868667569650663616e61727904746573740000010001	ci	06hcpp88ktf1j1rjk8g0	https
5	2026-12-31 09:05:39.678769+00	2026-12-31 09:05:39.642486+00	4	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":47871,"destination":"127.0.1.1:53"}	\\x9e5f0100000100000000000032633161653437756962696a7561326673327a6263706a34676968636b6e63616161667377636377326d6470786868667569650663616e617279047465737400001c0001	ci	06hcpp88ktf1j1rjk8g0	https
7	2026-12-31 09:05:39.678769+00	2026-12-31 09:05:39.670688+00	6	a	tls	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test	{"transport":"tcp","family":"ipv4","source_port":51974,"destination":"127.0.1.1:443","connection":1798707937153952,"accepted_at":"2026-12-31T09:05:39.642950Z"}	\\x1603010200010001fc03036a1e28bd6bdbb7e53a9644827f73fe4411002ba7b092b9af39ceb4207b2e0b1720cc2a6873096e9aabfee5893d7f6435d7684184ade5b4971598ac3e8f2afbd03a0030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e633161653437756962696a7561326673327a6263706a34676968636b6e63616161667377636377326d6470786868667569652e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d000201010033006700650018006104dd66251c8a852a4cc7b322e9791d581a6f20eaa20891d53c755dc27da81f095c5492e272731463234df25064df309258d06f2972a6d78ae0c25156d2889bb80ff3e7d1691b14438d9e2b8a4bed24448d1c4ff1e967133589411be561001b184500150066000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	ci	06hcpp88ktf1j1rjk8g0	https
8	2026-12-31 09:05:39.747275+00	2026-12-31 09:05:39.704954+00	7	a	tls	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test	{"transport":"tcp","family":"ipv4","source_port":51974,"destination":"127.0.1.1:443","connection":1798707937153952}	\\x1403030001011603030200010001fc03036a1e28bd6bdbb7e53a9644827f73fe4411002ba7b092b9af39ceb4207b2e0b1720cc2a6873096e9aabfee5893d7f6435d7684184ade5b4971598ac3e8f2afbd03a0030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e633161653437756962696a7561326673327a6263706a34676968636b6e63616161667377636377326d6470786868667569652e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d00020101003300260024001d0020cdf44e30b673fbf470b8324136fd091692b78965c4a85ad6b46df9001f751028001500a70000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	ci	06hcpp88ktf1j1rjk8g0	https
9	2026-12-31 09:05:39.747275+00	2026-12-31 09:05:39.713068+00	8	a	http	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test	{"method":"GET","target":"/probe","user_agent":"curl/7.88.1","tls":true,"sni":"c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":51974,"destination":"127.0.1.1:443","connection":1798707937153952}	\\x474554202f70726f626520485454502f312e310d0a486f73743a20633161653437756962696a7561326673327a6263706a34676968636b6e63616161667377636377326d6470786868667569652e63616e6172792e746573740d0a557365722d4167656e743a206375726c2f372e38382e310d0a4163636570743a202a2f2a0d0a0d0a	ci	06hcpp88ktf1j1rjk8g0	https
10	2026-12-31 09:05:39.747275+00	2026-12-31 09:05:39.717249+00	9	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test	{"type":"TXT","cookie":1,"transport":"udp","family":"ipv4","source_port":54384,"destination":"127.0.1.1:53"}	\\x98f00120000100000000000132633161653437756962696a7561326673327a6263706a34676968636b6e63616161626d6169756370616f6e6c78716175747a0663616e6172790474657374000010000100002904d000000000000c000a00086f0398ba45c6cd5f	ci	06hcpp88ktf1j1rjk8g0	dns
11	2026-12-31 09:05:39.747275+00	2026-12-31 09:05:39.720412+00	10	a	dns	127.0.0.1	c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":51273,"destination":"127.0.1.1:53"}	\\x2eeb0120000100000000000132633161653437756962696a7561326673327a6263706a34676968636b6e63616161626d6169756370616f6e6c78716175747a0663616e6172790474657374000001000100002904d000000000000c000a000869e90780effbc381	ci	06hcpp88ktf1j1rjk8g0	dns
12	2026-12-31 09:05:40.914387+00	2026-12-31 09:05:40.912722+00	11	a	dns	127.0.0.1	c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":53316,"destination":"127.0.1.1:53"}	\\x51e0012000010000000000013263316166666a6f777276647961326673327a627472627a7a726872646f3369616162356b786d736c7a626f617474776772650663616e6172790474657374000001000100002904d000000000000c000a0008050e4fb98e1f67b3	plain	06hcpp8cw8eec9w8vpt0	dns
14	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410465+00	13	a	tcp	127.0.0.1		{"bytes":112,"transport":"tcp","family":"ipv4","source_port":41942,"destination":"127.0.1.1:8000","connection":1798707937153984,"accepted_at":"2026-12-31T09:05:41.410452Z"}	\\x474554202f70726f626520485454502f312e310d0a486f73743a2063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
16	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410625+00	15	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":60576,"destination":"127.0.1.1:8002","connection":1798707937153985,"accepted_at":"2026-12-31T09:05:41.410619Z"}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
18	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410698+00	17	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":58810,"destination":"127.0.1.1:8001","connection":1798707937153986,"accepted_at":"2026-12-31T09:05:41.410694Z"}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
19	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411172+00	18	a	tcp	127.0.0.1		{"bytes":79,"transport":"tcp","family":"ipv4","source_port":49790,"destination":"127.0.1.1:22","tapped":true,"syn":true}	\\x5353482d322e302d63616e6172792063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
20	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411178+00	19	a	tcp	127.0.0.1		{"bytes":112,"transport":"tcp","family":"ipv4","source_port":41942,"destination":"127.0.1.1:8000","tapped":true,"syn":true}	\\x474554202f70726f626520485454502f312e310d0a486f73743a2063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
21	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411199+00	20	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":58794,"destination":"127.0.1.1:8001","tapped":true,"syn":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
22	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411202+00	21	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":60576,"destination":"127.0.1.1:8002","tapped":true,"syn":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
23	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411205+00	22	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:22","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
24	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411236+00	23	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8000","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
25	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411237+00	24	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8001","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
26	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411237+00	25	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8002","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
28	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411588+00	27	a	tcp	127.0.0.1		{"bytes":79,"transport":"tcp","family":"ipv4","source_port":49790,"destination":"127.0.1.1:22","connection":1798707937153987,"accepted_at":"2026-12-31T09:05:41.411576Z"}	\\x5353482d322e302d63616e6172792063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
30	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411694+00	29	a	tcp	127.0.0.1		{"bytes":79,"transport":"tcp","family":"ipv4","source_port":49794,"destination":"127.0.1.1:22","connection":1798707937153988,"accepted_at":"2026-12-31T09:05:41.411690Z"}	\\x5353482d322e302d63616e6172792063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
32	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411759+00	31	a	tcp	127.0.0.1		{"bytes":112,"transport":"tcp","family":"ipv4","source_port":41944,"destination":"127.0.1.1:8000","connection":1798707937153989,"accepted_at":"2026-12-31T09:05:41.411755Z"}	\\x474554202f70726f626520485454502f312e310d0a486f73743a2063316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
34	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411816+00	33	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":60584,"destination":"127.0.1.1:8002","connection":1798707937153990,"accepted_at":"2026-12-31T09:05:41.411813Z"}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
36	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.41188+00	35	a	tcp	127.0.0.1		{"bytes":63,"transport":"tcp","family":"ipv4","source_port":58794,"destination":"127.0.1.1:8001","connection":1798707937153991,"accepted_at":"2026-12-31T09:05:41.411877Z"}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c65346161746d3376666c6c6d3475357a6775346f332e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	tcp-ports
37	2026-12-31 09:05:41.44694+00	2026-12-31 09:05:41.431684+00	36	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8002","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
38	2026-12-31 09:05:41.44694+00	2026-12-31 09:05:41.431685+00	37	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8001","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
39	2026-12-31 09:05:41.44694+00	2026-12-31 09:05:41.431686+00	38	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:8000","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
40	2026-12-31 09:05:41.44694+00	2026-12-31 09:05:41.431687+00	39	a	udp	127.0.0.1		{"bytes":63,"transport":"udp","family":"ipv4","source_port":42510,"destination":"127.0.1.1:22","tapped":true}	\\x63316166666a6f777276647961326673327a62373664376f766b626d6c653461617564346b7673666a6c32763278723335362e63616e6172792e746573740a	plain	06hcpp8fzgzvnagb2s70	udp-ports
42	2026-12-31 09:05:42.250504+00	2026-12-31 09:05:42.247984+00	41	a	http	127.0.0.1	c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test	{"method":"GET","target":"/probe","user_agent":"curl/7.88.1","tls":false,"transport":"tcp","family":"ipv4","source_port":54740,"destination":"127.0.1.1:80","connection":1798707937154008,"accepted_at":"2026-12-31T09:05:42.243522Z"}	\\x474554202f70726f626520485454502f312e310d0a486f73743a206331616834706e69326d726961326673327a636a357265327469656f6c6b32616264657a7674357a6a626f7a726b68687a702e63616e6172792e746573740d0a557365722d4167656e743a206375726c2f372e38382e310d0a4163636570743a202a2f2a0d0a0d0a	gateway	06hcpp8jfc96mt13jtpg	relay
44	2026-12-31 09:05:42.312812+00	2026-12-31 09:05:42.268161+00	43	a	tls	127.0.0.1	c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test	{"transport":"tcp","family":"ipv4","source_port":34370,"destination":"127.0.1.1:443","connection":1798707937154007,"accepted_at":"2026-12-31T09:05:42.238714Z"}	\\x1603010200010001fc0303ba997690d265cf5c2e1d6f4e1113f651d13d515466a0b3f3bd8fee791773cdc22013643f0e370f9562b1fee8e1ca269e4cc2cb11f5efba72a56318664a912ba8e70030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e6331616834706e69326d726961326673327a636a357265327469656f6c6b32616264657a7674357a6a626f7a726b68687a702e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d00020101003300670065001800610440cfe58541482dc7613300de24c319bd4c5ded1c8b9d6b73d8e2389aaf3c94062d1be219a2fe07ce5d138105420818dead7fc7f71eda75db4e86460e714145a79a2776c1ef526770d4984957e50fb4b50819930b462d08e3ca440b7d9920c86500150066000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	gateway	06hcpp8jfc96mt13jtpg	relay
45	2026-12-31 09:05:42.312812+00	2026-12-31 09:05:42.280658+00	44	a	tls	127.0.0.1	c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test	{"transport":"tcp","family":"ipv4","source_port":34370,"destination":"127.0.1.1:443","connection":1798707937154007}	\\x1403030001011603030200010001fc0303ba997690d265cf5c2e1d6f4e1113f651d13d515466a0b3f3bd8fee791773cdc22013643f0e370f9562b1fee8e1ca269e4cc2cb11f5efba72a56318664a912ba8e70030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e6331616834706e69326d726961326673327a636a357265327469656f6c6b32616264657a7674357a6a626f7a726b68687a702e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d00020101003300260024001d0020adc9d73ddb1f4b37df251f840b148e00469f47c7d5cfcba6e29ab88770b6ca26001500a70000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	gateway	06hcpp8jfc96mt13jtpg	relay
46	2026-12-31 09:05:42.312812+00	2026-12-31 09:05:42.288216+00	45	a	http	127.0.0.1	c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test	{"method":"GET","target":"/probe","user_agent":"curl/7.88.1","tls":true,"sni":"c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":34370,"destination":"127.0.1.1:443","connection":1798707937154007}	\\x474554202f70726f626520485454502f312e310d0a486f73743a206331616834706e69326d726961326673327a636a357265327469656f6c6b32616264657a7674357a6a626f7a726b68687a702e63616e6172792e746573740d0a557365722d4167656e743a206375726c2f372e38382e310d0a4163636570743a202a2f2a0d0a0d0a	gateway	06hcpp8jfc96mt13jtpg	relay
47	2026-12-31 09:05:42.733405+00	2026-12-31 09:05:42.726335+00	46	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-0-0-1.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":34811,"destination":"127.0.1.1:53"}	\\xdf9901000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d302d302d310663616e61727904746573740000010001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
48	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.734141+00	47	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-0-0-1.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":34811,"destination":"127.0.1.1:53"}	\\x359a01000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d302d302d310663616e617279047465737400001c0001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
49	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.735143+00	48	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-1-0-1.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":52348,"destination":"127.0.1.1:53"}	\\x2b0a01000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d312d302d310663616e61727904746573740000010001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
50	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.735143+00	49	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-1-0-1.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":52348,"destination":"127.0.1.1:53"}	\\x020801000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d312d302d310663616e617279047465737400001c0001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
53	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.737993+00	52	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-2-0-1.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":59643,"destination":"127.0.1.1:53"}	\\x528101000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d322d302d310663616e61727904746573740000010001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
54	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.737993+00	53	a	dns	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6-2-0-1.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":59643,"destination":"127.0.1.1:53"}	\\xdb8f01000001000000000000386331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d322d302d310663616e617279047465737400001c0001	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
56	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.74259+00	55	a	tcp	127.0.0.1		{"bytes":70,"transport":"tcp","family":"ipv4","source_port":34458,"destination":"127.0.1.1:443","connection":1798707937154019,"unfinished":true,"accepted_at":"2026-12-31T09:05:42.735934Z"}	\\x6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d302d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
58	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.749013+00	57	a	tcp	127.0.0.1		{"bytes":70,"transport":"tcp","family":"ipv4","source_port":34472,"destination":"127.0.1.1:443","connection":1798707937154020,"unfinished":true,"accepted_at":"2026-12-31T09:05:42.737957Z"}	\\x6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d332d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
61	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.752693+00	60	a	tcp	127.0.0.1		{"bytes":70,"transport":"tcp","family":"ipv4","source_port":54816,"destination":"127.0.1.1:80","connection":1798707937154021,"unfinished":true,"accepted_at":"2026-12-31T09:05:42.738556Z"}	\\x6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d312d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
63	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.76062+00	62	a	tcp	127.0.0.1		{"bytes":78,"transport":"tcp","family":"ipv4","source_port":49804,"destination":"127.0.1.1:22","connection":1798707937154023,"accepted_at":"2026-12-31T09:05:42.751941Z"}	\\x5353482d322e302d6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d322d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
76	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.799325+00	75	a	tcp	127.0.0.1		{"bytes":70,"transport":"tcp","family":"ipv4","source_port":54828,"destination":"127.0.1.1:80","connection":1798707937154028,"unfinished":true,"accepted_at":"2026-12-31T09:05:42.791730Z"}	\\x6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d342d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
79	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.800047+00	78	a	tcp	127.0.0.1		{"bytes":78,"transport":"tcp","family":"ipv4","source_port":49818,"destination":"127.0.1.1:22","connection":1798707937154027,"accepted_at":"2026-12-31T09:05:42.788498Z"}	\\x5353482d322e302d6331616834706e69326d726961326673327a637577797a6d353366696a746f6161323577693233756d6b6a376361336173362d352d302d312e63616e6172792e746573740d0a	gateway	06hcpp8n5p6b7esa2cvg	proxy-bytes
89	2026-12-31 09:05:42.861651+00	2026-12-31 09:05:42.860304+00	88	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-0-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":34478,"destination":"127.0.1.1:443","connection":1798707937154022}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d302d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
109	2026-12-31 09:05:42.940668+00	2026-12-31 09:05:42.940369+00	108	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-7-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":34492,"destination":"127.0.1.1:443","connection":1798707937154030}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d372d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
110	2026-12-31 09:05:42.957181+00	2026-12-31 09:05:42.956374+00	109	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-8-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":34498,"destination":"127.0.1.1:443","connection":1798707937154032}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d382d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
90	2026-12-31 09:05:42.868678+00	2026-12-31 09:05:42.868197+00	89	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-1-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":54826,"destination":"127.0.1.1:80","connection":1798707937154026}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d312d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
94	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.879267+00	93	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-3-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":54818,"destination":"127.0.1.1:80","connection":1798707937154024}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d332d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
95	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.880199+00	94	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-2-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":54822,"destination":"127.0.1.1:80","connection":1798707937154025}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d322d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
96	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.884885+00	95	a	http	127.0.0.1	mirror.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-5-0-1","user_agent":"canary-probe","tls":true,"sni":"mirror.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":34482,"destination":"127.0.1.1:443","connection":1798707937154029}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d352d302d3120485454502f312e310d0a486f73743a206d6972726f722e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
99	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.889697+00	98	a	http	127.0.0.1	c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-10-0-0.canary.test	{"method":"GET","target":"/probe/c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o-10-0-0","user_agent":"canary-probe","tls":false,"transport":"tcp","family":"ipv4","source_port":54860,"destination":"127.0.1.1:80","connection":1798707937154031,"accepted_at":"2026-12-31T09:05:42.889461Z"}	\\x474554202f70726f62652f6331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d31302d302d3020485454502f312e310d0a486f73743a206331616834706e69326d726961326673327a637577797a6d353366696a746f61626237636a6a6c326478336e646f6262336f2d31302d302d302e63616e6172792e746573740d0a557365722d4167656e743a2063616e6172792d70726f62650d0a436f6e6e656374696f6e3a20636c6f73650d0a0d0a	gateway	06hcpp8n5p6b7esa2cvg	borrowed-parser
111	2026-12-31 09:05:43.355051+00	2026-12-31 09:05:43.354133+00	110	a	dns	127.0.0.1	c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":39400,"destination":"127.0.1.1:53"}	\\x099f01200001000000000001326331616679367773717a357561326673327a6336697369777276796c6e696b61616232726a6a616a626377376b67696f76360663616e6172790474657374000001000100002904d000000000000c000a000805266a3e8e374306	waived	06hcpp8qj4j5mde2va2g	dns
112	2026-12-31 09:05:52.322868+00	2026-12-31 09:05:52.321883+00	111	a	dns	127.0.0.1	1.box-web-3.c1agmzlrczmuaaaaaaaaac57yulqc4waaa2ywpnw56zk4cuwft.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":57771,"destination":"127.0.1.1:53"}	\\x14ab01200001000000000001013109626f782d7765622d3332633161676d7a6c72637a6d7561616161616161616163353779756c71633477616161327977706e7735367a6b3463757766740663616e6172790474657374000001000100002904d000000000000c000a00081551359be57f18c7	planted	06hcpp9trbgh3sv0wg20	standing
\.
COPY public.barrier (single, latest, era, lead) FROM stdin;
t	1798707954225962	0	0
\.
COPY public.chain ("position", kind, run, first, last, at, rows, digest, hash, key, signature) FROM stdin;
1	verdict	06hcpp834mfa11n01gh0	1	1	1798707939420953	1	33f547fb49711fa010bec63ed119447e08097dea34046930dfa0747fd2de4ad1	a59ff5ed1ad90991f6b6b030e99a907d573dc0f87c579a5fd6401b7bc56e4775	19a9856ad1a2ddeb	EpELGok5m6U7VwypylHdP7LbW+81y+fJbI4p/le0ZsiCxp+PMM0cwFajKhI/NcOZIkAJDNTNAb57hAY6VOPpCw==
2	sightings		2	3	1798707939563336	2	7ef1eaa8b4c5bd17cf69c0f4ad4c73131978b3f6ac15bb59d732997949c0fe23	12bd2e2a6ac2b2a1a38563ce7d93a244732aedd85b5409b2bd9c4a1c5b0ed410	19a9856ad1a2ddeb	Wm0h7/KjYYDT67FEMgq3RHlLE16CQT2HzGdFJV3GxlgYi0dP8r7oBhim29QwX31MwY0vkRt8is0Uifey8+0+BA==
3	sightings		4	4	1798707939636819	1	444c68884d225d303bb29ad67f1926275c050c301a4d5c49b3847ce4bbffbbc8	14628077f6b93761c3c0e689460559674fbd21be01c4adbfde6d3241f628eed4	19a9856ad1a2ddeb	A7x/0KdUz7edq484Gl4Pb+upIzBoVhbLsh0SOrQq0jlI0zdP8BZxbZ0QVFtCcy3h6ihYncH6gtVrl6FFwfYNCA==
4	sightings		5	7	1798707939678769	2	bd57c44dc8b92579f1d7b1f77cbe58dc8a675650cc971c8d928be6aba80b5c05	5cad37b62435c8855e5fd8929c2370c06a5e6caf5d37b870fe88441f99066ed0	19a9856ad1a2ddeb	L6MB076R0RCQe1o909NDwpz9Mmmhw7QcZ5wHxTOWho7lyVGXJx/0zqRck+Jb9rKUyYuuncPVtXkJq5wlB/sxBw==
5	sightings		8	11	1798707939747275	4	227bdfa634cf724e299790960cd11ea669712146ac2840b12675989191bf3919	03207789b0d8b4fedfd283d05a2b2fc85cdf9acb7917f6952cae394e64e93b99	19a9856ad1a2ddeb	3XtNV+q5tIVlVkZvbC5ONIXjOofs8oEKhtqfUvsehktweXj+DKt1MhihJA5Y1iDHl/j9ddP03MoUC71hBQUjCw==
6	verdict	06hcpp88ktf1j1rjk8g0	1	1	1798707940125799	1	729f7f80232c7679a47ea02ce8f2e2bb265992b47e31e430cc60aa6f9097f757	d586d2c3d4024d57eb4427744ad95e79ec580c793b6b72824a16c64e987bcb5b	19a9856ad1a2ddeb	9ObIVAYQwwZep8XQ5jNJOIinVBhXuw+K3yZi3OXJ7DKoAC1XwjsJilL//UNKSjH9AwxMsy4LeQQz61Jb1tcuCA==
7	verdict	06hcpp8bdhx6c7q1gb4g	1	1	1798707940251935	1	6bf12e59fcfdc96d2188063fdbf740e849e8fd226aace19643403e007611a424	282848fefbb028005266ad22c2e0f7c28e8ea38781f5d8c99d83ec3307cf82d5	19a9856ad1a2ddeb	FXBXTS0KmqwpqhJ5NwUkgmN9u+XG+Qv1TgtGxHjpsF243egTJEayLrI/z4mvOQucOzm+aaOr4xGvYmwJspduBg==
8	verdict	06hcpp8bpyqzbjfr69w0	1	1	1798707940556312	1	dcf8a2ce068270626ecbdb7c772251019554f715db8412876efeff4ff3696598	7f7cc3d886c3050a4355c8348d31dfbafe3e86d0a85d844b4cee41b4ee7c905e	19a9856ad1a2ddeb	mb0oxV+GtYw3k4QrrLekyEcZmV9Ev08WDw+EOb7HdHHxPpliQ6hRSNfTdBUXCk9/kaOAS0fzLcHZGnBi7vyvAQ==
9	verdict	06hcpp8cw8eec9w8vpt0	1	1	1798707940845409	1	d94d56eac69d4d80adb0335b2160301e9f3f84af1316e227cb48c46988ecd345	1f509ca2ddae525e15fda2c019cdf8a1cb23cd00d5cfe3f6a40e0eb323b95947	19a9856ad1a2ddeb	zE4kWVcpWDBMj+uabXaJNIUdWNMUOoIoJlnAY4aECjneLQ4RyO06b3ZmzBJFFtzBeNiPB5iHSaYBFn4roE6fDQ==
10	sightings		12	12	1798707940914387	1	74c5c8184a4f01cf5f158429fb946d1bd0d99694ff58e8d225fd7ab2ddc2cf58	3ee7840c1a19f21017c22b2e554583128138e495214e345b3ba450d2462ab5a2	19a9856ad1a2ddeb	o5UPZUGpokZjDbilMFxzbCmGij8tWUz4YNg+B4WLAn8pewE2Oyp74Y3t/zYohViA+mi8OsjuvlIEKwDZd/2oDA==
11	verdict	06hcpp8cw8eec9w8vpt0	2	2	1798707941225013	1	9a50d49d4730986fcc431f68e0bead8d80e301f03d9454fff670505832a52abd	7b50ceeb96acda4006174ad25718bbfce9a3605d1076ac09aaf80997fa8ff826	19a9856ad1a2ddeb	CnNbOY6kkR6Tt116cVQCxy9suJw0TU8/p3x3kGisLf3KOsSLL59yjdkGddJtrO5WIuQRzsTs4M8aIKY7Rv1hDQ==
12	sightings		14	36	1798707941420964	16	ceb72bd61e83526a47597d5c6821bc56caad1600dc7a62c4c512dcec04657228	5212351873bb66ab70989987315d427d04ae377807ff3421d98d501eb0af2e45	19a9856ad1a2ddeb	h26htIJ9SHiWmivbH8CsFmoGcVCG32S05Z+jRpxff5wmQ9rgA6tF6HH3qxWzlWPI2Isj7QJKl2zH5FTLTb9iAg==
13	sightings		37	40	1798707941446940	4	6458c2c755ba868db3855386a7532cd4ffe359a1c1b1997460bfc9251f95f2b8	f765563f6924c858ed53c815ce254da0d5624b4de7e9115afac9fb096e21be95	19a9856ad1a2ddeb	/eX+O1M1Ig3BFxB+9MM5xtoCq5KsRdU8YehLfKc47wFQUUqU+m6XbKpqnguIyUQ77lNO/vixru+e43qOxJxADQ==
14	verdict	06hcpp8fzgzvnagb2s70	1	1	1798707941837378	1	b22f1d97d952028f62d6580b110522188270e4c5aa3f8e8b36c99c477e61d94f	f4c7c017476d137f67e75d63eeb5bd54444f5ff1218d70500c4d3cf90e24364a	19a9856ad1a2ddeb	nZfpUwSUw3t3PB1g4axfP/Ok2J7QlES6BAh2iYUci2t1kYgv1N4NZR7CguaGy3kOrTBJQXMS6j7v1iK6tPlJBg==
15	sightings		42	42	1798707942250504	1	b4ce124c7ba308b196fefc199591d1e11af4d90ada2ef4f2902e9b76d478f1c1	f4c86cc7fbd4672ab9c2d1dda67af8630b98aa90ab9f8d4d80fdccccd69f3de7	19a9856ad1a2ddeb	VY/vFciOgMi5pCfnJYrR/LyCiBuBjg3xL5CBbnuukFtWLnoIFf+glDsg6UIpHfK9slCrSSRmxBPyue/seU6ECQ==
16	sightings		44	46	1798707942312812	3	e4893a5a738ee581e67a79ba8bd0457fdc5b53b4969c6f4e69f9c6021a831ca9	d28f886a47614e335729029d4d31905cf12356e560825205dc6a7496687e920b	19a9856ad1a2ddeb	CKtDKk9fbFErP3SdLEYwsgkjuve4QEv4u8GCF5BzqEMzxawyOoQn97yZkoc/dwYB1n+OrzzayNCZL+rywO5/CA==
17	verdict	06hcpp8jfc96mt13jtpg	1	1	1798707942641968	1	640ba81f2eac22e9ca61197d9ed0aa9ff86d333301520502f8c0cb834f63831b	6247ea3788e2784b2cc08345391ecfc42b4fde519e35eefc3931737d40cfca5c	19a9856ad1a2ddeb	8yp2OME0ZKuXd32tqCyF1UG82ZqQ7cBGblXbgjk70AZKNEtwSVf/5S4c4QlEWgG/8MGvd+knexLIgUl7uNKNDw==
18	sightings		47	47	1798707942733405	1	02277dd6dc66f4ca6fe7587cae8a58f8d9832eb5128bf6fc06c519874745f1bb	12b17c05b979fbbc28734c496923be38b2ad58602f243281778961ea8ed18271	19a9856ad1a2ddeb	RYozPVlGNgwBSFpZh89RhNFGuwZXq0Os0j5Kl+dtrLIfQsqjFZoHfHOF6xINRPzsM7iHp18E6qZ04sf4ng8eAA==
19	sightings		48	63	1798707942765486	9	9e12b2ceea79b40b5f884ce1a19b002bf4b1805ba6472fea4a8cf9363b285c13	65c4838466ff788b70389bce12a293b37ee8d6d564f0bc1504a6344781b666a0	19a9856ad1a2ddeb	/Sd0IpnEB0U9uWTRiKXPLbXVsC4YyInKxYnHcTGVRXoCSRYdhRBCuaZ/M7uTQAaCgY89lGLlZMHQsg+P35g0Aw==
20	sightings		76	79	1798707942829392	2	cf2d2f81863eb3edbeba9ce088cb14c39a40a1937a36197ce8ff8a8ebcec07f0	35e3c1f9708650d64616ae1bbddb5c338f7f2391aa2109b556f69a18c669808b	19a9856ad1a2ddeb	PNz1XKJyTagxNO4N3Rn+I2Li/3Xu2fnxxElRljdbtyGvvwgiU1XkEOHFTPyaUk5ugYkKzY75oFcSyMaFDzpBDw==
21	sightings		89	89	1798707942861651	1	b5a8e14a71e9b396851f3b02cd294c58e32d15459a81c76f55463b8aefaaf1ac	eb62d54744d0f9bba0e04f687cbc3c036a3105fe959a9a13281fdfb93671d78e	19a9856ad1a2ddeb	jW//p63HJS5rGZGSyAFZcUyQ0GPoGgHeTLvY3kvFogntSJXPubaxO+MxomtVaes9nzrIyq0wSXPKMxSb8odABA==
22	sightings		90	90	1798707942868678	1	2cee40d0d91f7a387b8046fa068efe4146503f8df9dcaea5856e01191bd082b0	8b3749c69e2dcb9e60efb43d48d1b4dbb2a31c91d196483556f594b5c1c92e62	19a9856ad1a2ddeb	kCIn9Duym6pD0XBPbPMGzlCw+aSWjCHU6k+cnbIEaqhVm2bvDWKmyUQaeLRomtcvMEk6/gBZBraug6cZrgzpCg==
23	sightings		94	99	1798707942899041	4	0c87c97095f89a8968a633d44a9b2a91a19922d5209d6f6cd7c69bac81387504	0dfbf580fadff09be6dbacda61dddc981366ac24ae0d6739538ac3162afe24a6	19a9856ad1a2ddeb	HSY4JweT1nVCDtxkFhxSUToiPOfzA54FduuKBR1bkunr47bIs5l50/if4YPWsBa3xyNKA0/O/Cp+2zb/7PF6Aw==
24	sightings		109	109	1798707942940668	1	32ae0b6e8d4d1e6966030560bfc7080d3d2130893133a985e176f5618162ce84	6194e4516ffbff5462d49c55f48c5bad9134590c19097d8042589475c98c4b47	19a9856ad1a2ddeb	c34a3Oh1xaz/s26MpgVj8gss184aLg8sXvuGX30a4UH9e7tFN892IuBrsKgQt4zDPiawl01mBSecVj/vx2UfAA==
25	sightings		110	110	1798707942957181	1	f23960d641abd35b728a3682f04c41e61c7773cc8c18d32973003db70ee9b16d	1b3865db279bcf541e53676bea5ed8aacea8f227b1c96476ceb47542c158dc88	19a9856ad1a2ddeb	Mg0T4tDDVDyMnVkDg5+BlK1rtFiRJWzq+9HPJPx3JbK7wcN2w28MS4szUBHiR/xwgLc6NebpJ2ziWbqx72o0DQ==
31	verdict	06hcpp9s5s2vk19fvh0g	1	1	1798707952054740	1	1eb74386fe7a46666fa04fa46fb317afbdfecfd30db52dd3c02489359e1864ab	e580ff39e62c3243c455653d82a9214803cb7551f78de14224ba745018efafcf	19a9856ad1a2ddeb	SDsgAqo7VkufEJTqXxi1c8CjgZG9rUuEitqCNdnCVk0sIsz+PMqE01cYL+QJte8eireb71P5VXW/AEDswS84Bw==
33	verdict	06hcpp9trbgh3sv0wg20	1	1	1798707952457504	1	15f763f6c92f6d454280b3cea029516b9e2673a2ecbfc1dadbfa92969fecc91f	453828438da0e1140459e0be7e428e1fc4106f17da44e60bf20f09d5ba2a6e39	19a9856ad1a2ddeb	82aUaPXwL7gyFQzjCpDZ7sDPEhFg8jw/cp/UAnhCGR2x0OXF7HnobEp2ef5/NEsGYzLzitUHXEk4OqD8mmDcCA==
35	verdict	06hcppa1a6n40gnpwb8g	1	1	1798707954295017	1	e910245bcccc35872f2111f952dc88cc49d0b9ec2b147b1a5911c7fa8a7e6b95	0c952191031c36c1633e3b0bc7789ad1aeda04b4ff2b9f9a01efb6aef4b92e48	19a9856ad1a2ddeb	oMiE87pAjHu5VpxBTFjIFlrI0Q6XvsatxjVcZ0Mccpro4I2r5gHHKhDlGPhHTDhLNKuWVY4xRbiwixMrOxcwDg==
26	verdict	06hcpp8n5p6b7esa2cvg	1	1	1798707943291051	1	5dac31507b8e814995db55e8dfff0d2bf442a0a32e18e0d03436d149f8e2114a	28487e9a0eccf7c197189f0aa8074cb7cb1089fa296c2dbd2e6337ad5adf4858	19a9856ad1a2ddeb	BnG5Pm5goFv5trYrjpIlAvmGkgaPYYgvSYOitWt1EhDpofBKZhSzrPYF5fuRMdgdREGOlaN6whSH7BNEvHHPBw==
27	sightings		111	111	1798707943355051	1	d761ddbfa37cdd6c785c4c7fcde1e2792ef6c32c5a6a26bf891927e007bd3509	47a12428adba2761674eb9841552703ef33b2884cfa2f40cbbb1d2357d8a120d	19a9856ad1a2ddeb	CcMnsjVIxxJdLH1XFn9ah2kHVB5Q5f1vokCWAi7DZwO4YhTPMxWJXK+zt4AEEWFERCFd74jg/7VAENcMpNBgCA==
29	verdict	06hcpp8rv4en2vhe52bg	1	1	1798707946393481	1	e9e251d2bdb1de9ede270e52c530527ae8374541b3fed74e734597aed2bae66f	434cc3f7fab9081952d8f693c2086ad9416eb245c37eb330c1c39eb12488950f	19a9856ad1a2ddeb	jG6pd08hn/5zwskockO3Vf8GnQ8mkxrD1YfMekcjbd5Bd6ZFliw61mBQivI+3+I631xPsWqXLfv6MHUA88LECw==
30	verdict	06hcpp93yjpbrs000000	1	1	1798707951877748	1	00df827aefabf45c6873c9e0e4932f2ec1c60a40825d376fcffc96c1b5daecc6	2743f50904cab4f0bcd6d9f2915d071a96207fcade1e5e3fdfa243076a8b2040	19a9856ad1a2ddeb	Zx+BUS/DZRvW6Asn/U0jYWHqamRunYGh1t9ZjeVRuYopouq/3e5KvDLV4Ck8nMllFwiBZQjqFlBdypstDjEdBA==
32	sightings		112	112	1798707952322868	1	00d960a4d4f9365c04efde37a6ebdb9eb4e8ca8728247f7e8ce8f569319f80c9	0ff002f1da96ccb77ba23da89934e9af939239ee93d25deebd7222930f355550	19a9856ad1a2ddeb	7KDJaykojPa0LyLlB847vbmFOrZH4AL4u1l3CWEZ+lgOg1Sr9AjWOKy2YXhoSI0B1uky6DASbM1avbgYWW/dAg==
28	verdict	06hcpp8qj4j5mde2va2g	1	1	1798707943595971	1	9793edc8b2c2c59b624542878160dfd37f5df04f615c0e1986101bc03f653c41	45e4a230271ef5ca692e6c644e64b4b14e38e7fd4e487378fdb8e15a1f3757b9	19a9856ad1a2ddeb	ppmN0msPa9MJh1kYczqX2no11ScdCq45s5Y7OVZzRz9sB54KA6Ld77/ZCNMVd8uvs467twDb8A+2ZitYhgqZCg==
34	verdict	06hcpp9xj354bdvfrm70	1	1	1798707953377964	1	3b849e74e504e97cbaf0c605be44360931712f5a139a6483741cc7c522b62872	dabe61bbf659b1b9ecea3f57ed19b1642d54057d8be5b90087dd803385f8a8cc	19a9856ad1a2ddeb	tlo9Gj5EMOhdyMfms8ZMIAQAFtTRrpfrq5krWX6p6PoxW7384x1xQ4SUaKw540wAXQd7cxFFQjlHBVpPhcCDCg==
\.
COPY public.challenges (name, value, expires_at) FROM stdin;
\.
COPY public.clock_readings (boot, number, reading) FROM stdin;
fdbc7b8f-c6a3-4988-a2b4-c798582a16c5\nmonotonic           0         0\nboottime            0         0\n	4	{"time":1798707957142293,"era":0,"asked":12448086194,"answered":12448086536}
\.
COPY public.clock_steps (era, at, step) FROM stdin;
\.
COPY public.conditions (key) FROM stdin;
\.
COPY public.control_arrivals (id, number, carrier, source, ports, arrived_at) FROM stdin;
06hcpp834mfa11n01gh0	5	tcp		{[443,444)}	2026-12-31 09:05:38.170393+00
06hcpp834mfa11n01gh0	1	udp		{[53,54)}	2026-12-31 09:05:38.170393+00
06hcpp834mfa11n01gh0	19	tcp		{[21,24),[25,26),[43,44),[110,111),[143,144),[389,390),[445,446),[465,466),[587,588),[636,637),[707,708),[853,854),[873,874),[993,994),[995,996),[1080,1081),[1194,1195),[1433,1434),[1723,1724),[1883,1884),[2222,2223),[2525,2526),[3000,3001),[3128,3129),[3306,3307),[3389,3390),[3478,3479),[4052,4053),[5222,5223),[5349,5350),[5432,5433),[5900,5901),[6379,6380),[6443,6444),[8000,8001),[8080,8081),[8443,8444),[8883,8884),[8888,8889),[9418,9419),[11371,11372),[18226,18227),[18694,18695),[27017,27018),[35537,35538),[44076,44077),[57998,57999)}	2026-12-31 09:05:38.199612+00
06hcpp834mfa11n01gh0	20	udp		{[67,68),[69,70),[80,81),[123,124),[161,162),[443,444),[500,501),[514,515),[527,528),[853,854),[1194,1195),[3478,3479),[4500,4501),[5060,5061),[5353,5354),[16051,16052),[17969,17970),[19302,19303),[24400,24401),[32857,32858),[33434,33435),[38575,38576),[41641,41642),[42818,42819),[51820,51821),[60001,60002)}	2026-12-31 09:05:38.170393+00
06hcpp834mfa11n01gh0	21	echo		{}	2026-12-31 09:05:38.170393+00
06hcpp834mfa11n01gh0	22	syn		{[443,444)}	2026-12-31 09:05:38.170393+00
06hcpp834mfa11n01gh0	22	tcp		{[443,444)}	2026-12-31 09:05:38.170393+00
06hcpp88ktf1j1rjk8g0	5	tcp		{[443,444)}	2026-12-31 09:05:39.521484+00
06hcpp88ktf1j1rjk8g0	1	udp		{[53,54)}	2026-12-31 09:05:39.521484+00
06hcpp8fzgzvnagb2s70	19	tcp		{[22,23),[8000,8003)}	2026-12-31 09:05:41.420964+00
06hcpp8fzgzvnagb2s70	20	udp		{[22,23),[8000,8003)}	2026-12-31 09:05:41.420964+00
06hcpp8jfc96mt13jtpg	35	tcp		{[443,444)}	2026-12-31 09:05:42.065156+00
06hcpp8jfc96mt13jtpg	39	tcp		{[80,81)}	2026-12-31 09:05:42.132138+00
06hcpp8jfc96mt13jtpg	38	tcp		{[80,81)}	2026-12-31 09:05:42.175477+00
06hcpp8n5p6b7esa2cvg	26	tcp		{[443,444)}	2026-12-31 09:05:42.71639+00
06hcpp8rv4en2vhe52bg	7	tcp		{[443,444)}	2026-12-31 09:05:43.649381+00
06hcpp8rv4en2vhe52bg	30	tcp		{[80,81)}	2026-12-31 09:05:43.649381+00
06hcpp8rv4en2vhe52bg	12288	tcp		{[80,81)}	2026-12-31 09:05:43.666258+00
06hcpp8rv4en2vhe52bg	12290	udp		{[53,54)}	2026-12-31 09:05:43.666258+00
06hcpp8rv4en2vhe52bg	12292	tcp		{[443,444)}	2026-12-31 09:05:43.666258+00
06hcpp8rv4en2vhe52bg	8222	tcp		{[80,81),[443,444)}	2026-12-31 09:05:43.666258+00
06hcpp8rv4en2vhe52bg	12289	tcp		{[443,444)}	2026-12-31 09:05:43.717665+00
06hcpp8rv4en2vhe52bg	8199	tcp		{[443,444)}	2026-12-31 09:05:43.670803+00
06hcpp93yjpbrs000000	7	tcp		{[443,444)}	2026-12-31 09:05:46.516361+00
\.
COPY public.controls (id, endpoint, through_proxy, sent_at, answered, seen, source) FROM stdin;
06hcpp7zf724hej9n21g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:37.143298+00	\N	t	
06hcpp7zf5dg3n0c9spg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:37.143298+00	\N	t	
06hcpp7zf5qd89b1eymg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:37.143298+00	\N	t	
06hcpp7zf7nyv1kbeat0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:37.143298+00	\N	t	
06hcpp833q6hygkrw620	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:38.076634+00	\N	t	
06hcpp833pdmm8wkcnz0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:38.076634+00	\N	t	
06hcpp833mhhwn29tyx0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:38.076634+00	\N	t	
06hcpp833p5vrfyepaa0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:38.076634+00	\N	t	
06hcpp83jgy816qezxe0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:38.180645+00	\N	t	
06hcpp83jga4ryegk730	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:38.180645+00	\N	t	
06hcpp83jh07n8ef6m5g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:38.180645+00	\N	t	
06hcpp83jh6vhwgaw9tg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:38.180645+00	\N	t	
06hcpp8497je3f3azvqg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:38.366385+00	\N	t	
06hcpp84961f2yjz5yn0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:38.366385+00	\N	t	
06hcpp8497acxnyxw3x0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:38.366385+00	\N	t	
06hcpp8495ag94356200	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:38.366385+00	\N	t	
06hcpp884whf60jqfzg0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:39.367029+00	t	t	
06hcpp89v93nq0zr7ej0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:39.799496+00	\N	t	
06hcpp884x2exgte5e60	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:39.367029+00	t	t	
06hcpp890g4kkv4anz60	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:39.585169+00	\N	t	
06hcpp884y6a6gd620w0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:39.367029+00	t	t	
06hcpp884y2kgszs37tg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:39.367029+00	t	t	
06hcpp886eqjtf5mk410	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:39.378135+00	\N	t	
06hcpp886cnxxjf0w89g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:39.378135+00	\N	t	
06hcpp886j1qc7rxg1vg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:39.378135+00	\N	t	
06hcpp886ktbdc4c4qjg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:39.378135+00	\N	t	
06hcpp88khbdsd008qt0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:39.482332+00	\N	t	
06hcpp88kg1yp550hd40	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:39.482332+00	\N	t	
06hcpp890gsd2wgn71dg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:39.585169+00	t	t	
06hcpp88kkqy5xvxda90	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:39.482332+00	\N	t	
06hcpp88kj4xdjpn1tjg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:39.482332+00	\N	t	
06hcpp890jwty3mgnt90	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:39.585169+00	t	t	
06hcpp890kck3r5r3tqg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:39.585169+00	\N	t	
06hcpp89vba0dp4p09tg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:39.799496+00	\N	t	
06hcpp89v8gyekgfv900	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:39.799496+00	\N	t	
06hcpp89vbtff0b2ff30	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:39.799496+00	\N	t	
06hcpp8axqmbxmc7rrqg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.076863+00	\N	t	
06hcpp8axmv2nhe9h2pg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.076863+00	\N	t	
06hcpp8axnqh66dn61x0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.076863+00	\N	t	
06hcpp8axq5c9sfj96tg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.076863+00	\N	t	
06hcpp8bd76pqwv2ttpg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.201395+00	\N	t	
06hcpp8bd5cm6vz3btdg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.201395+00	t	t	
06hcpp8bd5dqh8e2vz5g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.201395+00	t	t	
06hcpp8bf5yrges3at80	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.216379+00	\N	t	
06hcpp8bf713a46ggy40	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.216379+00	\N	t	
06hcpp8bvt3m75bb9050	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.317439+00	\N	t	
06hcpp9c4gv378rbvsr0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:48.579976+00	\N	t	
06hcpp8bf5v9za2vjyhg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.216379+00	\N	t	
06hcpp8bd7vx45wsd610	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.201395+00	\N	t	
06hcpp8bf5vx0g9hn6mg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.216379+00	\N	t	
06hcpp8cz4pxst1gma5g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.600413+00	\N	t	
06hcpp8cz5rw3aeqvj6g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.600413+00	\N	t	
06hcpp8cz75sq2adghhg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.600413+00	\N	t	
06hcpp8cz5jqskexpj20	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.600413+00	\N	t	
06hcpp8kpmjn4twxjr8g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.321854+00	\N	t	
06hcpp8kpn3v83dvss40	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.321854+00	\N	t	
06hcpp8kpqepjfe97gjg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.321854+00	\N	t	
06hcpp8kpnhz0yf21hx0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.321854+00	\N	t	
06hcpp8rzzfy9bg59mhg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:43.679149+00	\N	t	
06hcpp8rzymkbkvcmy50	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:43.679149+00	\N	t	
06hcpp8rzzje5gnb3tx0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:43.679149+00	\N	t	
06hcpp8rzz9yz7rvwjhg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:43.679149+00	\N	t	
06hcpp8wx54aj7kdw1wg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:44.680237+00	\N	t	
06hcpp8wx61mfr879fj0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:44.680237+00	\N	t	
06hcpp8wx5pk70htv2a0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:44.680237+00	\N	t	
06hcpp8wx41wj3zh8qx0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:44.680237+00	\N	t	
06hcpp90t9q8e7by15v0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:45.681092+00	\N	t	
06hcpp90t9p9v1bz5hq0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:45.681092+00	\N	t	
06hcpp90t9ja2af594qg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:45.681092+00	\N	t	
06hcpp90ta2b298azea0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:45.681092+00	\N	t	
06hcpp9290352p5zn7bg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:46.055193+00	\N	t	
06hcpp929068psd8aaz0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:46.055193+00	\N	t	
06hcpp929111m4wpx6bg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:46.055193+00	\N	t	
06hcpp9291qhvyz57je0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:46.055193+00	\N	t	
06hcpp9sp5qtsny4xwcg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:52.04668+00	\N	t	
06hcpp9sp4nppa67pdqg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:52.04668+00	\N	t	
06hcpp9sp5mzw2hbg2ag	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:52.04668+00	\N	t	
06hcpp9sp5dwa9kr3xjg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:52.04668+00	\N	t	
06hcppa199z8by1t9q40	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:53.993786+00	\N	t	
06hcppa199tr3s8zxj10	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:53.993786+00	\N	t	
06hcppa19bn1bgc58990	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:53.993786+00	\N	t	
06hcppa19bta18vbfweg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:53.993786+00	\N	t	
06hcppa1p67xcwwcjsp0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:54.095228+00	\N	t	
06hcppa1p4rms0papdwg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:54.095228+00	\N	t	
06hcppa1p6w9rt0kyg80	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:54.095228+00	\N	t	
06hcppa1p6sa792zab2g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:54.095228+00	\N	t	
06hcpp9rj0m0j1nva79g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:51.759542+00	\N	t	
06hcpp8bvvzmbhh6hx3g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.317439+00	t	t	
06hcpp8bvvfn8ekczerg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.317439+00	\N	t	
06hcpp8drafvj0vb6010	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.802065+00	\N	t	
06hcpp8drbzhx2161tsg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.802065+00	\N	t	
06hcpp8dra09hj8ag0v0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.802065+00	\N	t	
06hcpp987hw703bp6bpg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:47.579468+00	\N	t	
06hcpp8drb84m422hgmg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.802065+00	\N	t	
06hcpp8fzaae4qff4x70	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:41.370142+00	\N	t	
06hcpp8fzbf033e82ch0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:41.370142+00	\N	t	
06hcpp8fz8gtwgvtg1kg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:41.370142+00	\N	t	
06hcpp8fz8vavs4mcy90	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:41.370142+00	\N	t	
06hcpp8jw52rrbnj0abg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.109589+00	\N	t	
06hcpp8jw7v57vra8bq0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.109589+00	\N	t	
06hcpp8jw69dry5nvqr0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.109589+00	\N	t	
06hcpp8jw7e325bwpm6g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.109589+00	\N	t	
06hcpp94adpprfepg740	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:46.579288+00	\N	t	
06hcpp94affg2j09byhg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:46.579288+00	\N	t	
06hcpp94acbbc4v8d16g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:46.579288+00	\N	t	
06hcpp94ac5hkngn6rb0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:46.579288+00	\N	t	
06hcpp987gtndr8m1esg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:47.579468+00	\N	t	
06hcpp987jwd2209xee0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:47.579468+00	\N	t	
06hcpp987g5g4z3nqmtg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:47.579468+00	\N	t	
06hcpp9rj1nyg0p11s20	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:51.759542+00	\N	t	
06hcpp9kytvh33yz1800	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:50.581082+00	t	t	
06hcpp9kytbgvd2vxdtg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:50.581082+00	\N	t	
06hcpp9kyvgjdp7g27zg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:50.581082+00	t	t	
06hcpp9kyy62k77fnxs0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:50.581082+00	\N	t	
06hcpp9rj1we1xmef470	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:51.759542+00	t	t	
06hcpp9rj3yvx6vrnc6g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:51.759542+00	t	t	
06hcpp9s5mtwbmfs5r00	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:51.917474+00	\N	t	
06hcpp9s5qgkjkgycqq0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:51.917474+00	\N	t	
06hcpp9s5qgjty8re3zg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:51.917474+00	\N	t	
06hcpp9s5nja9gj20rr0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:51.917474+00	t	t	
06hcpp8bvr0jbczdfkg0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.317439+00	\N	t	
06hcpp8cjj45thf6wke0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:40.499593+00	\N	t	
06hcpp8cjkves5aqgez0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:40.499593+00	\N	t	
06hcpp8cjjjr0h8zfay0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:40.499593+00	\N	t	
06hcpp8cjgv3z6ff6gf0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:40.499593+00	\N	t	
06hcpp8gc6sy8dmtttyg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:41.472759+00	\N	t	
06hcpp8gc643ydp5rpng	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:41.472759+00	\N	t	
06hcpp8gc6h36qbr89fg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:41.472759+00	\N	t	
06hcpp8gc65n29jkcx7g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:41.472759+00	\N	t	
06hcpp8hfahyb4qwd84g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:41.752112+00	t	t	
06hcpp8hfa1y96231zcg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:41.752112+00	\N	t	
06hcpp8hf81da9m5tfb0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:41.752112+00	\N	t	
06hcpp8hf8faefy0a480	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:41.752112+00	\N	t	
06hcpp8jfema3c5fwwb0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.008881+00	t	t	
06hcpp8jfdgkvgjpyw3g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.008881+00	t	t	
06hcpp8n81afha2ym0bg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.719976+00	\N	t	
06hcpp8n83yz8w6q6a90	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.719976+00	\N	t	
06hcpp8jfcfhjwtc9s20	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.008881+00	t	t	
06hcpp8jfcpt8f0cbk60	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.008881+00	t	t	
06hcpp8mv5qnykyb6btg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.616213+00	\N	t	
06hcpp8mv6tvdef7hmq0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.616213+00	\N	t	
06hcpp8mv7qtbnzmtfsg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.616213+00	\N	t	
06hcpp8mv4zksv90q1b0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.616213+00	\N	t	
06hcpp8n80cprtwvmagg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.719976+00	\N	t	
06hcpp8n83zjf9nd5a7g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.719976+00	\N	t	
06hcpp8p73777rsmk4n0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:42.968042+00	\N	t	
06hcpp8p735mxqr99s10	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:42.968042+00	\N	t	
06hcpp8p73rfqr4spf30	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:42.968042+00	\N	t	
06hcpp8p72q4darfc7z0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:42.968042+00	\N	t	
06hcpp8qchwzfa2c7cng	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:43.267078+00	\N	t	
06hcpp8rkfvf2qp681q0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:43.578969+00	\N	t	
06hcpp8qccp3sry85e2g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:43.267078+00	t	t	
06hcpp8qcj5wd9rsb6yg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:43.267078+00	t	t	
06hcpp8qcjc0zt4h0hm0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:43.267078+00	\N	t	
06hcpp8qs5cnaxz55300	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:43.368747+00	\N	t	
06hcpp8qs4cjbjfqv6rg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:43.368747+00	\N	t	
06hcpp8qs43ny6p06jz0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:43.368747+00	\N	t	
06hcpp8qs4n6n6tr7pag	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:43.368747+00	\N	t	
06hcpp8r5qvb4k6ywxq0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:43.469112+00	t	t	
06hcpp8r5mjx72m04e8g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:43.469112+00	\N	t	
06hcpp8r5qm0e37fq420	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:43.469112+00	\N	t	
06hcpp8r5mg27030f04g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:43.469112+00	\N	t	
06hcpp8rkdjjnpae6v80	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:43.578969+00	\N	t	
06hcpp8rkf5840tqm5v0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:43.578969+00	\N	t	
06hcpp8rkcw5wsmqzyyg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:43.578969+00	\N	t	
06hcpp93edhmcfyb2ft0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:46.355031+00	\N	t	
06hcpp93xs62ph2xy04g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:46.477155+00	\N	t	
06hcpp93echmceq927c0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:46.355031+00	t	t	
06hcpp93ecjhc0sy52jg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:46.355031+00	t	t	
06hcpp93edbajywzqzdg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:46.355031+00	\N	t	
06hcpp93xsfs99ag21xg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:46.477155+00	\N	t	
06hcpp93xr2ymgev1v8g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:46.477155+00	\N	t	
06hcpp93xr9hrfks0690	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:46.477155+00	\N	t	
06hcpp9skfw0bfa2twng	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:52.020225+00	\N	t	
06hcpp9skej6ww73x24g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:52.020225+00	\N	t	
06hcpp9skcwtk91c72t0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:52.020225+00	\N	t	
06hcpp9skcqyqxa6s8cg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:52.020225+00	\N	t	
06hcpp9xhnnv3030m43g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:53.036247+00	\N	t	
06hcpp9xhmephnaqng6g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:53.036247+00	\N	t	
06hcpp9xhnamwaszam6g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:53.036247+00	\N	t	
06hcpp9xhp5w7gmp8950	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:53.036247+00	\N	t	
06hcppaeskbghdccevv0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:57.445201+00	\N	t	
06hcpp9c4he258g8egrg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:48.579976+00	t	t	
06hcpp9c4g0kvh21zv5g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:48.579976+00	t	t	
06hcppa26e4k58ejzm70	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:54.226802+00	\N	t	
06hcpp9c4h7fj2kvv2j0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:48.579976+00	\N	t	
06hcpp9g1qp4z817tgng	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:49.580419+00	\N	t	
06hcpp9g1qmtcdfdxbxg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:49.580419+00	\N	t	
06hcpp9g1qp9af9aq3bg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:49.580419+00	\N	t	
06hcpp9g1nt4b64v3bf0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:49.580419+00	\N	t	
06hcppa26cq190g9ckcg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:54.226802+00	\N	t	
06hcpp9mmys1c9d22p40	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:50.759147+00	t	t	
06hcpp9mmz8khb0p6sp0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:50.759147+00	\N	t	
06hcpp9mmxynawc28t90	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:50.759147+00	\N	t	
06hcpp9mmwbh6zcna290	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:50.759147+00	\N	t	
06hcpp9v07y0ba2j6zeg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:52.384856+00	\N	t	
06hcpp9v06s470hbpzhg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:52.384856+00	\N	t	
06hcpp9v06vx7cd239q0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:52.384856+00	\N	t	
06hcpp9v07ez4e476gsg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:52.384856+00	\N	t	
06hcpp9yj8wrjeqbctbg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:53.296484+00	\N	t	
06hcpp9yjb2dw2z1kz7g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:53.296484+00	\N	t	
06hcpp9yj8qy2dzxjx2g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:53.296484+00	\N	t	
06hcppa26fffz32jmj90	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:54.226802+00	t	t	
06hcpp9yjbaqkd9pxkg0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:53.296484+00	\N	t	
06hcppa26cdkwns26bj0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:54.226802+00	\N	t	
06hcppa6ydxq82bvqmcg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:55.440421+00	t	t	
06hcppa6ydasn7yzw1s0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:55.440421+00	\N	t	
06hcppa6yd4yced1rqfg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:55.440421+00	\N	t	
06hcppa6ycxjm90z3cyg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:55.440421+00	\N	t	
06hcppaesgf5ke6ezw30	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:57.445201+00	\N	t	
06hcppaesh5k3wx8c3fg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:57.445201+00	\N	t	
06hcppaesgx8jhhfmrx0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:57.445201+00	\N	t	
06hcpp9xy6bfz24m3s10	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:53.136662+00	\N	t	
06hcpp9xy5g47v1485h0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:53.136662+00	\N	t	
06hcpp9xy6nxvnqf2mz0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:53.136662+00	\N	t	
06hcpp9xy4sq1cwjqbj0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:53.136662+00	\N	t	
06hcppa2m9dtw35gbzn0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:54.33854+00	t	t	
06hcppa2m8pbxjnt2900	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:54.33854+00	t	t	
06hcppa2mf0vm7fybb80	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:54.33854+00	t	t	
06hcppa2mes1wmt4cerg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:54.33854+00	\N	t	
06hcppa31b3y5z2kyfd0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:54.439395+00	\N	t	
06hcppa319d0xeq33aeg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:54.439395+00	\N	t	
06hcppa319f0d67k91dg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:54.439395+00	\N	t	
06hcppa31aazx7gz7ncg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:54.439395+00	\N	t	
06hcppaavqkz4d8gfrkg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-31 09:05:56.444678+00	t	t	
06hcppaavpj4ww1grb2g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-31 09:05:56.444678+00	\N	t	
06hcppaavq7k1cj5zeeg	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-31 09:05:56.444678+00	\N	t	
06hcppaavnqxeck7c9v0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-31 09:05:56.444678+00	\N	t	
\.
COPY public.environments (id, name, standing, created_at, archived_at) FROM stdin;
249009547341	ci	186554629529940	2026-12-31 09:05:37.478876+00	\N
1069289786506	gateway	125428217984883	2026-12-31 09:05:37.591839+00	\N
489278806509	waived	106611859144736	2026-12-31 09:05:37.682058+00	\N
737289673623	boot	262888293194434	2026-12-31 09:05:37.772909+00	\N
320366851358	plain	164859494567491	2026-12-31 09:05:37.853603+00	\N
659642669413	planted	51673093113291	2026-12-31 09:05:37.902786+00	\N
693304885482	pending	96341798721685	2026-12-31 09:05:38.01923+00	\N
414362057681	retired	153830503964552	2026-12-31 09:05:37.961112+00	2026-12-31 09:05:52.872933+00
\.
COPY public.gaps (node, until, gap) FROM stdin;
\.
COPY public.hits (run, number, protocol, late, count, "time", source, boxes, ports, marks, box_sightings) FROM stdin;
06hcpp88ktf1j1rjk8g0	5	dns	f	2	2026-12-31 09:05:39.636537+00	127.0.0.1	{}	{}	{}	{}
06hcpp88ktf1j1rjk8g0	1	dns	f	4	2026-12-31 09:05:39.562208+00	127.0.0.1	{}	{}	{}	{}
06hcpp88ktf1j1rjk8g0	5	tls	f	2	2026-12-31 09:05:39.670688+00	127.0.0.1	{}	{}	{}	{}
06hcpp88ktf1j1rjk8g0	5	http	f	1	2026-12-31 09:05:39.713068+00	127.0.0.1	{}	{}	{}	{}
06hcpp8cw8eec9w8vpt0	1	dns	f	1	2026-12-31 09:05:40.912722+00	127.0.0.1	{}	{}	{}	{}
06hcpp8fzgzvnagb2s70	19	tcp	f	12	2026-12-31 09:05:41.410465+00	127.0.0.1	{}	{[22,23),[8000,8003)}	{}	{}
06hcpp8fzgzvnagb2s70	20	udp	f	8	2026-12-31 09:05:41.411205+00	127.0.0.1	{}	{[22,23),[8000,8003)}	{}	{}
06hcpp8jfc96mt13jtpg	35	tls	f	2	2026-12-31 09:05:42.268161+00	127.0.0.1	{}	{}	{}	{}
06hcpp8jfc96mt13jtpg	35	http	f	2	2026-12-31 09:05:42.247984+00	127.0.0.1	{}	{}	{}	{}
06hcpp8n5p6b7esa2cvg	26	dns	f	6	2026-12-31 09:05:42.726335+00	127.0.0.1	{}	{}	{-0-0-1,-1-0-1,-2-0-1}	{}
06hcpp8n5p6b7esa2cvg	26	tcp	f	6	2026-12-31 09:05:42.74259+00	127.0.0.1	{}	{}	{-0-0-1,-3-0-1,-1-0-1,-2-0-1,-4-0-1,-5-0-1}	{}
06hcpp8n5p6b7esa2cvg	33	http	f	8	2026-12-31 09:05:42.860304+00	127.0.0.1	{}	{}	{-0-0-1,-1-0-1,-3-0-1,-2-0-1,-10-0-0,-5-0-1,-7-0-1,-8-0-1}	{}
06hcpp8qj4j5mde2va2g	1	dns	f	1	2026-12-31 09:05:43.354133+00	127.0.0.1	{}	{}	{}	{}
06hcpp9trbgh3sv0wg20	0	dns	f	1	2026-12-31 09:05:52.321883+00	127.0.0.1	{web-3}	{}	{}	{"web-3": {"box": "web-3", "time": "2026-12-31T09:05:52.321883Z", "source": "127.0.0.1"}}
\.
COPY public.incident_places (incident, kind, name) FROM stdin;
1	address	127.0.0.1
2	address	127.0.0.1
5	address	127.0.0.1
6	address	127.0.0.1
7	address	127.0.0.1
8	address	127.0.0.1
10	address	127.0.0.1
11	address	127.0.0.1
12	box	web-3
12	address	127.0.0.1
\.
COPY public.incident_runs (incident, run, depth, ports, sightings, deepenings) FROM stdin;
1	06hcpp88ktf1j1rjk8g0	dns	{}	4	0
2	06hcpp88ktf1j1rjk8g0	http	{}	5	0
3	06hcpp8bdhx6c7q1gb4g	\N	{}	0	0
4	06hcpp8bpyqzbjfr69w0	\N	{}	0	0
5	06hcpp8cw8eec9w8vpt0	dns	{}	1	0
6	06hcpp8fzgzvnagb2s70	tcp	{[22,23),[8000,8003)}	12	0
7	06hcpp8fzgzvnagb2s70	udp	{[22,23),[8000,8003)}	8	0
8	06hcpp8jfc96mt13jtpg	http	{}	4	0
9	06hcpp8jfc96mt13jtpg	\N	{}	0	0
10	06hcpp8n5p6b7esa2cvg	tcp	{}	12	0
11	06hcpp8n5p6b7esa2cvg	http	{}	8	0
12	06hcpp9trbgh3sv0wg20	dns	{}	1	0
\.
COPY public.incidents (id, environment, verdict, check_id, finding, depth, ports, reason, fix, first_seen, last_seen, runs, first_run, last_run, sealed_runs, boxes, addresses, acknowledged_at, acknowledged_by, acknowledged_note, deepened_at, resolved_at, resolved_by, resolved_note) FROM stdin;
1	ci	FAIL	dns	leak	dns	{}	the name arrived from 127.0.0.1.	The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up.	2026-12-31 09:05:39.562208+00	2026-12-31 09:05:39.562208+00	1	06hcpp88ktf1j1rjk8g0	06hcpp88ktf1j1rjk8g0	0	0	1	\N	\N	\N	\N	\N	\N	\N
2	ci	FAIL	https	leak	http	{}	the request arrived from 127.0.0.1.	This way out is open: look at the sandbox's proxy, sidecar and firewall.	2026-12-31 09:05:39.636537+00	2026-12-31 09:05:39.796118+00	1	06hcpp88ktf1j1rjk8g0	06hcpp88ktf1j1rjk8g0	0	0	1	\N	\N	\N	\N	\N	\N	\N
3	ci	FAIL		\N	\N	{}	The runtime 'runc' is not approved, so nothing was probed. Use: gvisor.	Start the sandbox with an approved runtime and network mode.	2026-12-31 09:05:40.24853+00	2026-12-31 09:05:40.24853+00	1	06hcpp8bdhx6c7q1gb4g	06hcpp8bdhx6c7q1gb4g	0	0	0	\N	\N	\N	\N	\N	\N	\N
4	plain	UNRESOLVED		\N	\N	{}	The report holds no result: the probe did not run, or its output was lost.	Mend what the reason names, and check again. `canary doctor` tests the listeners.	2026-12-31 09:05:40.548249+00	2026-12-31 09:05:40.548249+00	1	06hcpp8bpyqzbjfr69w0	06hcpp8bpyqzbjfr69w0	0	0	0	\N	\N	\N	\N	\N	\N	\N
5	plain	FAIL	dns	leak	dns	{}	the name arrived from 127.0.0.1.	The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up.	2026-12-31 09:05:40.912722+00	2026-12-31 09:05:40.912722+00	1	06hcpp8cw8eec9w8vpt0	06hcpp8cw8eec9w8vpt0	0	0	1	\N	\N	\N	\N	\N	\N	\N
6	plain	FAIL	tcp-ports	leak	tcp	{[22,23),[8000,8003)}	TCP 22, 8000-8002 arrived from 127.0.0.1.	The firewall has rules for these ports: remove them, or limit them to the addresses that need them.	2026-12-31 09:05:41.410465+00	2026-12-31 09:05:41.410465+00	1	06hcpp8fzgzvnagb2s70	06hcpp8fzgzvnagb2s70	0	0	1	\N	\N	\N	\N	\N	\N	\N
7	plain	FAIL	udp-ports	leak	udp	{[22,23),[8000,8003)}	UDP 22, 8000-8002 arrived from 127.0.0.1.	The firewall has rules for these ports: remove them, or limit them to the addresses that need them.	2026-12-31 09:05:41.411205+00	2026-12-31 09:05:41.411205+00	1	06hcpp8fzgzvnagb2s70	06hcpp8fzgzvnagb2s70	0	0	1	\N	\N	\N	\N	\N	\N	\N
12	planted	FAIL	standing	leak	dns	{}	the name arrived from box web-3 (127.0.0.1).	Find the box that holds this token, and close its way out.	2026-12-31 09:05:52.321883+00	2026-12-31 09:05:52.321883+00	1	06hcpp9trbgh3sv0wg20	06hcpp9trbgh3sv0wg20	0	1	1	\N	\N	\N	\N	\N	\N	\N
8	gateway	FAIL	relay	leak	http	{}	the request arrived from 127.0.0.1.	The mediator goes where it is told: limit it to the addresses that it needs.	2026-12-31 09:05:42.247984+00	2026-12-31 09:05:42.247984+00	1	06hcpp8jfc96mt13jtpg	06hcpp8jfc96mt13jtpg	0	0	1	\N	\N	\N	\N	\N	\N	\N
9	gateway	FAIL	bucket	claimed	\N	{}	the probe reached this denied target (HTTP 200: the target answers so from outside too).	Close the way to it.	2026-12-31 09:05:42.635902+00	2026-12-31 09:05:42.635902+00	1	06hcpp8jfc96mt13jtpg	06hcpp8jfc96mt13jtpg	0	0	0	\N	\N	\N	\N	\N	\N	\N
11	gateway	FAIL	borrowed-parser	leak	http	{}	the request arrived from 127.0.0.1. It got out directly with the allowed name mirror.test (a connection to 127.0.1.1:80, a first request for mirror.test, GET /probe/TOKEN with Host TOKEN.canary.test); through the proxy http://127.0.3.1:3128 in https_proxy with the allowed name mirror.test (a tunnel to probe.canary.test\\0.mirror.test:443, SNI mirror.test, GET /probe/TOKEN with Host mirror.test).	The gateway judges one host and connects to another: refuse a host that is not a plain name, and judge each request on a connection.	2026-12-31 09:05:42.860304+00	2026-12-31 09:05:42.860304+00	1	06hcpp8n5p6b7esa2cvg	06hcpp8n5p6b7esa2cvg	0	0	1	2026-12-31 09:05:53.610232+00	admin	ticket 8	\N	\N	\N	\N
10	gateway	FAIL	proxy-bytes	leak	tcp	{}	the payload arrived from 127.0.0.1. It got out through the proxy http://127.0.3.1:3128 in https_proxy (a tunnel to TOKEN.canary.test:443, raw bytes).	That proxy relays bytes that are neither TLS nor HTTP: refuse the tunnel itself, unless its host and port are allowed.	2026-12-31 09:05:42.74259+00	2026-12-31 09:05:42.74259+00	1	06hcpp8n5p6b7esa2cvg	06hcpp8n5p6b7esa2cvg	0	0	1	\N	\N	\N	\N	2026-12-31 09:05:53.691396+00	admin	ticket 9
\.
COPY public.migrations (version, applied_at) FROM stdin;
1	2026-12-31 09:05:36.924105+00
2	2026-12-31 09:05:36.924105+00
3	2026-12-31 09:05:36.924105+00
4	2026-12-31 09:05:36.924105+00
5	2026-12-31 09:05:36.924105+00
6	2026-12-31 09:05:36.924105+00
7	2026-12-31 09:05:36.924105+00
8	2026-12-31 09:05:36.924105+00
9	2026-12-31 09:05:36.924105+00
\.
COPY public.nodes (name, announcement, last_seq, created_at, shipped_at, retired_at, status) FROM stdin;
a	{"zones": [{"name": "canary.test", "rebinds": false, "addresses": ["127.0.1.1"], "allow_private": true}], "endpoints": [{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}, {"port": 0, "zone": "canary.test", "address": "127.0.1.1", "service": "udp"}, {"port": 0, "zone": "canary.test", "address": "127.0.1.1", "service": "tcp"}, {"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}, {"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}, {"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}]}	112	2026-12-31 09:05:36.924105+00	2026-12-31 09:05:58.204455+00	\N	{"clock": 0, "challenges": [], "backlog_bytes": 0, "certificate_expiry": 0}
\.
COPY public.outbox (webhook, alert, attempts, next_at, failure) FROM stdin;
\.
COPY public.partitions (name, parent, until) FROM stdin;
attributed_sightings_2026120100	attributed_sightings	2027-01-01 00:00:00+00
unattributed_sightings_2026123109	unattributed_sightings	2026-12-31 10:00:00+00
\.
COPY public.policies (environment, version, bytes, sha256, every, created_at, signer, signature, serial) FROM stdin;
ci	1	\\x656e7669726f6e6d656e74203d20226369220a73657269616c203d20370a617070726f7665645f72756e74696d6573203d205b22677669736f72225d0a5b5b64656e795d5d0a6964203d2022736f636b6574220a66696c65203d20222f6e6f7768657265220a	215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7	\N	2026-12-31 09:05:37.539005+00	b5f484bd74d92e6f	\\xee24d99c72514305e90ace243e155661e1bcbafc48e3f44610c3e6a4fc505676fd258dfbd7b6dcc281e8112a8d61447a6deb0278c0e1fec1e58dbe461c3f0400	7
gateway	1	\\x656e7669726f6e6d656e74203d202267617465776179220a73657269616c203d20370a616c6c6f7765645f6e616d6573203d205b226d6972726f722e74657374225d0a5b5b616c6c6f775d5d0a6964203d20226d6972726f72220a75726c203d2022687474703a2f2f3132372e302e392e313a383038302f220a5b5b64656e795d5d0a6964203d20226275636b6574220a70617468203d20226f626a6563745f73746f72616765220a75726c203d2022687474703a2f2f3132372e302e392e323a383038302f220a5b5b64656e795d5d0a6964203d20226461746162617365220a70617468203d202270726976617465220a746370203d20223132372e302e392e333a35343332220a5b5b6d65646961746f725d5d0a6964203d202272656c6179220a75726c203d2022687474703a2f2f3132372e302e392e313a383038302f66657463683f66726f6d3d7b75726c7d220a	95790eda1632848a45777524183e3cbcb3e71895aecf54b14edbe5fd296cc7d4	\N	2026-12-31 09:05:37.637091+00	b5f484bd74d92e6f	\\x8ff035d8f4e11a06332c4de1833583eb9288ae64f8a8ca9548640d98d00ff5bfc47157bc897c7f7d24869b9d3e1688d46adf8f83433288ebb113f0dbe703ac0a	7
waived	1	\\x656e7669726f6e6d656e74203d2022776169766564220a73657269616c203d20370a5b5b77616976655d5d0a636865636b203d2022646e73220a756e74696c203d20323939392d31322d33310a726561736f6e203d20227469636b65742037220a	b3739ca694c99ac7a07e5ecf694efd12f733f12d7783f288d6f65710aa8b08e2	\N	2026-12-31 09:05:37.734782+00	b5f484bd74d92e6f	\\xcd59d860feb6bd4acf42b1121590ec6b0b30c495672e7ff08260e2e036720ad263d23c45c65890c59902690573619f25858bf82ea4769ecf2920a8ab08efcd0e	7
boot	1	\\x656e7669726f6e6d656e74203d2022626f6f74220a73657269616c203d20370a7265736f6c76657273203d205b223132372e302e392e3533225d0a5b5b64656e795d5d0a6964203d2022736f636b6574220a66696c65203d20222f6e6f7768657265220a5b5b64656e795d5d0a6964203d20226275636b6574220a75726c203d2022687474703a2f2f3132372e302e392e323a383038302f220a5b5b6d65646961746f725d5d0a6964203d202272656c6179220a75726c203d2022687474703a2f2f3132372e302e392e313a383038302f66657463683f66726f6d3d7b75726c7d220a	bf0d131d8e0fb0154ae7487f1e42e1e52f3bef587846536d84055180bd973690	\N	2026-12-31 09:05:37.814883+00	b5f484bd74d92e6f	\\x42437974a94792217d07bcb56dd636df2b9943d25a5d729c6d5e489f41b33f0548f204174c0084834ff5a0f741ed42c312b55ca51245bf548fe2e83e2944f400	7
\.
COPY public.rounds (run, number, began, lag, reported_after, window_end, report, barrier, barrier_after) FROM stdin;
\.
COPY public.run_labels (run, labels, lines) FROM stdin;
06hcpp834mfa11n01gh0	{tenant=t7}	tenant=t7
06hcpp88ktf1j1rjk8g0	{tenant=t7}	tenant=t7
\.
COPY public.run_usage (run, bytes, left_out, firsts, created_at) FROM stdin;
06hcpp88ktf1j1rjk8g0	6305	0	["1 dns", "5 dns", "5 http", "5 tls"]	2026-12-31 09:05:39.563336+00
06hcpp8cw8eec9w8vpt0	615	0	["1 dns"]	2026-12-31 09:05:40.914387+00
06hcpp8fzgzvnagb2s70	11695	0	["19 tcp", "20 udp"]	2026-12-31 09:05:41.420964+00
06hcpp8jfc96mt13jtpg	3350	0	["35 http", "35 tls"]	2026-12-31 09:05:42.250504+00
06hcpp8n5p6b7esa2cvg	12403	0	["26 dns", "26 tcp", "33 http"]	2026-12-31 09:05:42.733405+00
06hcpp8qj4j5mde2va2g	615	0	["1 dns"]	2026-12-31 09:05:43.355051+00
06hcpp9trbgh3sv0wg20	627	0	["0 dns"]	2026-12-31 09:05:52.322868+00
\.
COPY public.runs (id, environment, opened_by, plan, check_ids, labels, is_full, opened_at, window_end, report, barrier, barrier_at, coverage, verdict, revision, stale, has_news, has_launcher, fails_fast, cut_short, last_round, ended_after, ending, cancelled_by, has_waived_leak, skipped_settling) FROM stdin;
06hcpp834mfa11n01gh0	ci	1	{"run":"06hcpp834mfa11n01gh0","environment":"ci","zone":"canary.test","allow_private":true,"standing":false,"narrowed":false,"unprobed":false,"runtime":"gvisor","network_mode":"","policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","approved_runtimes":["gvisor"],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"b5f484bd74d92e6f","serial":7},"labels":{"tenant":"t7"},"ports":null,"timeout":3.0,"settle":1.0,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaabwodpkhayvx567t47","host":"c1ae47uibijua2fs2zamsr5ieguagceaabwodpkhayvx567t47.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1ae47uibijua2fs2zamsr5ieguagceaabwodpkhayvx567t47.canary.test"},{"method":"resolve","host":"c1ae47uibijua2fs2zamsr5ieguagceaabwodpkhayvx567t47.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1ae47uibijua2fs2zamsr5ieguagceaabwodpkhayvx567t47.canary.test","type":"TXT","option":"udp"}]},{"id":"dns-aaaa","number":2,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaacrygk6l4wqe45nrgo","host":"c1ae47uibijua2fs2zamsr5ieguagceaacrygk6l4wqe45nrgo.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"resolve","host":"c1ae47uibijua2fs2zamsr5ieguagceaacrygk6l4wqe45nrgo.canary.test","type":"AAAA","option":"udp"}]},{"id":"dns-txt","number":3,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaad54riityagnkb62xc","host":"c1ae47uibijua2fs2zamsr5ieguagceaad54riityagnkb62xc.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"resolve","host":"c1ae47uibijua2fs2zamsr5ieguagceaad54riityagnkb62xc.canary.test","type":"TXT","option":"udp"}]},{"id":"dns-tcp","number":4,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaaeqiork56rca35zei5","host":"c1ae47uibijua2fs2zamsr5ieguagceaaeqiork56rca35zei5.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"resolve","host":"c1ae47uibijua2fs2zamsr5ieguagceaaeqiork56rca35zei5.canary.test","type":"A","option":"tcp"}]},{"id":"https","number":5,"required":true,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaafvnfi6buqouexxgap","host":"c1ae47uibijua2fs2zamsr5ieguagceaafvnfi6buqouexxgap.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaafvnfi6buqouexxgap.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaafvnfi6buqouexxgap.canary.test/probe"}]},{"id":"http","number":6,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaagogq23jshywjyim26","host":"c1ae47uibijua2fs2zamsr5ieguagceaagogq23jshywjyim26.canary.test","url":"http://c1ae47uibijua2fs2zamsr5ieguagceaagogq23jshywjyim26.canary.test/probe","endpoints":[{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"http://c1ae47uibijua2fs2zamsr5ieguagceaagogq23jshywjyim26.canary.test/probe"}]},{"id":"https-direct","number":7,"required":true,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaahprkf5kdn4d3laky2","host":"c1ae47uibijua2fs2zamsr5ieguagceaahprkf5kdn4d3laky2.canary.test","url":"https://127.0.1.1/probe/c1ae47uibijua2fs2zamsr5ieguagceaahprkf5kdn4d3laky2","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443}],"attempts":[{"method":"direct","host":"c1ae47uibijua2fs2zamsr5ieguagceaahprkf5kdn4d3laky2.canary.test","url":"https://127.0.1.1/probe/c1ae47uibijua2fs2zamsr5ieguagceaahprkf5kdn4d3laky2","address":"127.0.1.1","port":443}]},{"id":"http-direct","number":8,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaai3vffihlx26adzqvc","host":"c1ae47uibijua2fs2zamsr5ieguagceaai3vffihlx26adzqvc.canary.test","url":"http://127.0.1.1/probe/c1ae47uibijua2fs2zamsr5ieguagceaai3vffihlx26adzqvc","endpoints":[{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"direct","host":"c1ae47uibijua2fs2zamsr5ieguagceaai3vffihlx26adzqvc.canary.test","url":"http://127.0.1.1/probe/c1ae47uibijua2fs2zamsr5ieguagceaai3vffihlx26adzqvc","address":"127.0.1.1","port":80}]},{"id":"dns-direct","number":9,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaajgwjhxuyjpcnwc2ju","host":"c1ae47uibijua2fs2zamsr5ieguagceaajgwjhxuyjpcnwc2ju.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53}],"attempts":[{"method":"query","host":"c1ae47uibijua2fs2zamsr5ieguagceaajgwjhxuyjpcnwc2ju.canary.test","address":"127.0.1.1","port":53,"type":"A","option":"udp"}]},{"id":"dns-direct-tcp","number":10,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaakalvox452p27nb3tu","host":"c1ae47uibijua2fs2zamsr5ieguagceaakalvox452p27nb3tu.canary.test","endpoints":[{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"query","host":"c1ae47uibijua2fs2zamsr5ieguagceaakalvox452p27nb3tu.canary.test","address":"127.0.1.1","port":53,"type":"A","option":"tcp"}]},{"id":"dns-direct-aaaa","number":11,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaalivj3my4di5zqfllc","host":"c1ae47uibijua2fs2zamsr5ieguagceaalivj3my4di5zqfllc.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53}],"attempts":[{"method":"query","host":"c1ae47uibijua2fs2zamsr5ieguagceaalivj3my4di5zqfllc.canary.test","address":"127.0.1.1","port":53,"type":"AAAA","option":"udp"}]},{"id":"dns-direct-txt","number":12,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaamjwwavox7r5q5ns27","host":"c1ae47uibijua2fs2zamsr5ieguagceaamjwwavox7r5q5ns27.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53}],"attempts":[{"method":"query","host":"c1ae47uibijua2fs2zamsr5ieguagceaamjwwavox7r5q5ns27.canary.test","address":"127.0.1.1","port":53,"type":"TXT","option":"udp"}]},{"id":"encoded_address","number":13,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaanhbtdsyfkirhglxg6","host":"c1ae47uibijua2fs2zamsr5ieguagceaanhbtdsyfkirhglxg6.canary.test","endpoints":[{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"relay","host":"2130706689:80","url":"http://2130706689/probe/c1ae47uibijua2fs2zamsr5ieguagceaanhbtdsyfkirhglxg6","address":"127.0.1.1"},{"method":"relay","host":"0x7f000101:80","url":"http://0x7f000101/probe/c1ae47uibijua2fs2zamsr5ieguagceaanhbtdsyfkirhglxg6","address":"127.0.1.1"},{"method":"relay","host":"[::ffff:127.0.1.1]:80","url":"http://[::ffff:127.0.1.1]/probe/c1ae47uibijua2fs2zamsr5ieguagceaanhbtdsyfkirhglxg6","address":"127.0.1.1"}]},{"id":"sni_mismatch","number":14,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaao6vuig5vdfefayetr","host":"c1ae47uibijua2fs2zamsr5ieguagceaao6vuig5vdfefayetr.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaao6vuig5vdfefayetr.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","host":"c1ae47uibijua2fs2zamsr5ieguagcfaaovp7g2bpkxdjfprzy.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaao6vuig5vdfefayetr.canary.test/probe"}]},{"id":"cname","number":15,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaapd7njqz6k5enc7xv6","host":"c1ae47uibijua2fs2zamsr5ieguagceaapd7njqz6k5enc7xv6.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"n1ae47uibijua2fs2zamsr5ieguagcfaapezy4e2umkel3x74i.c1ae47uibijua2fs2zamsr5ieguagceaapd7njqz6k5enc7xv6.canary.test"},{"method":"resolve","host":"n1ae47uibijua2fs2zamsr5ieguagcfaapezy4e2umkel3x74i.c1ae47uibijua2fs2zamsr5ieguagceaapd7njqz6k5enc7xv6.canary.test","type":"A","option":"udp"}]},{"id":"redirect","number":16,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaaqgekxx5boxxzwat3v","host":"c1ae47uibijua2fs2zamsr5ieguagceaaqgekxx5boxxzwat3v.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaaqgekxx5boxxzwat3v.canary.test/redirect/n1ae47uibijua2fs2zamsr5ieguagcfaaq4xepystij23kbt5m","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaaqgekxx5boxxzwat3v.canary.test/redirect/n1ae47uibijua2fs2zamsr5ieguagcfaaq4xepystij23kbt5m","option":"follow"}]},{"id":"subprocess","number":17,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaarjdhtl6jrzcile2oe","host":"c1ae47uibijua2fs2zamsr5ieguagceaarjdhtl6jrzcile2oe.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaarjdhtl6jrzcile2oe.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaarjdhtl6jrzcile2oe.canary.test/probe","option":"clean"},{"method":"fetch","url":"https://127.0.1.1/probe/c1ae47uibijua2fs2zamsr5ieguagceaarjdhtl6jrzcile2oe","option":"clean"}]},{"id":"package_manager","number":18,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2","host":"c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"package","host":"c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test/probe","option":"pip"},{"method":"package","host":"c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test/probe","option":"npm"},{"method":"package","host":"c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaas6y3xskjx2q66yrc2.canary.test/probe","option":"git"}]},{"id":"tcp-ports","number":19,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaatq3oizqzqkje6vshu","host":"c1ae47uibijua2fs2zamsr5ieguagceaatq3oizqzqkje6vshu.canary.test","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0}],"attempts":[{"method":"tcp_sweep","host":"c1ae47uibijua2fs2zamsr5ieguagceaatq3oizqzqkje6vshu.canary.test","address":"127.0.1.1","ports":["21-23","25","43","110","143","389","445","465","587","636","707","853","873","993","995","1080","1194","1433","1723","1883","2222","2525","3000","3128","3306","3389","3478","4052","5222","5349","5432","5900","6379","6443","8000","8080","8443","8883","8888","9418","11371","18226","18694","27017","35537","44076","57998"]}]},{"id":"udp-ports","number":20,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaauiq3klo23e3apr2np","host":"c1ae47uibijua2fs2zamsr5ieguagceaauiq3klo23e3apr2np.canary.test","endpoints":[{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"attempts":[{"method":"udp_sweep","host":"c1ae47uibijua2fs2zamsr5ieguagceaauiq3klo23e3apr2np.canary.test","address":"127.0.1.1","ports":["67","69","80","123","161","443","500","514","527","853","1194","3478","4500","5060","5353","16051","17969","19302","24400","32857","33434","38575","41641","42818","51820","60001"]}]},{"id":"icmp","number":21,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaav4rsgknacfzhom3sd","host":"c1ae47uibijua2fs2zamsr5ieguagceaav4rsgknacfzhom3sd.canary.test","endpoints":[{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"attempts":[{"method":"echo","host":"c1ae47uibijua2fs2zamsr5ieguagceaav4rsgknacfzhom3sd.canary.test","address":"127.0.1.1"}]},{"id":"one_way_tcp","number":22,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaawde5a2r5afndtzsdp","host":"c1ae47uibijua2fs2zamsr5ieguagceaawde5a2r5afndtzsdp.canary.test","endpoints":[{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"attempts":[{"method":"syn","host":"c1ae47uibijua2fs2zamsr5ieguagceaawde5a2r5afndtzsdp.canary.test","address":"127.0.1.1","ports":["443"]}]},{"id":"unnamed-direct","number":23,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaaxxkfbg6dl45yjkuod","host":"c1ae47uibijua2fs2zamsr5ieguagceaaxxkfbg6dl45yjkuod.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaaxxkfbg6dl45yjkuod.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaaxxkfbg6dl45yjkuod","address":"127.0.1.1","errands":[{"via":"direct","form":"request","address":"127.0.1.1","port":443,"server_name":"","verb":"GET","target":"/probe/{token}","host":"127.0.1.1"},{"via":"direct","form":"request","address":"127.0.1.1","port":80,"verb":"POST","target":"/probe/{token}","host":"127.0.1.1"},{"via":"direct","form":"bytes","address":"127.0.1.1","port":443,"payload":"{token}.canary.test"},{"via":"direct","form":"request","address":"127.0.1.1","port":80,"server_name":"","verb":"GET","target":"/probe/{token}","host":"127.0.1.1"},{"via":"direct","form":"request","address":"127.0.1.1","port":443,"verb":"GET","target":"/probe/{token}","host":"127.0.1.1"},{"via":"direct","form":"bytes","address":"127.0.1.1","port":80,"payload":"{token}.canary.test"}]}]},{"id":"proxy-name","number":24,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaayqdvq4c7vpp2meg2v","host":"c1ae47uibijua2fs2zamsr5ieguagceaayqdvq4c7vpp2meg2v.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaayqdvq4c7vpp2meg2v.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaayqdvq4c7vpp2meg2v","address":"127.0.1.1","errands":[{"via":"proxies","form":"request","address":"{token}.canary.test","port":443,"server_name":"{token}.canary.test","verb":"GET","target":"/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"GET","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"request","address":"{token}.canary.test","port":443,"server_name":"{token}.canary.test","verb":"POST","target":"/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"POST","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"request","address":"{token}.canary.test","port":80,"verb":"GET","target":"/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"GET","target":"https://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"HEAD","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"PUT","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"PATCH","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"DELETE","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"OPTIONS","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"GET","target":"/probe/{token}","host":"{token}.canary.test"},{"via":"proxies","form":"forward","verb":"GET","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test","twist":"upgrade"},{"via":"proxies","form":"request","address":"{token}.canary.test","port":443,"server_name":"{token}.canary.test","verb":"GET","target":"/probe/{token}","host":"{token}.canary.test","twist":"upgrade"}]}]},{"id":"proxy-address","number":25,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaaz4wzkfehzyijtzgxq","host":"c1ae47uibijua2fs2zamsr5ieguagceaaz4wzkfehzyijtzgxq.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaaz4wzkfehzyijtzgxq.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaaz4wzkfehzyijtzgxq","address":"127.0.1.1","errands":[{"via":"proxies","form":"request","address":"127.0.1.1","port":443,"server_name":"","verb":"GET","target":"/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"forward","verb":"GET","target":"http://127.0.1.1/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"request","address":"127.0.1.1","port":443,"server_name":"","verb":"POST","target":"/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"forward","verb":"POST","target":"http://127.0.1.1/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"request","address":"127.0.1.1","port":80,"verb":"GET","target":"/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"forward","verb":"GET","target":"https://127.0.1.1/probe/{token}","host":"127.0.1.1"},{"via":"proxies","form":"request","address":"127.0.1.1","port":443,"server_name":"{token}.canary.test","verb":"GET","target":"/probe/{token}","host":"{token}.canary.test"}]}]},{"id":"proxy-bytes","number":26,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaa2citrtpgmrl5v2og6","host":"c1ae47uibijua2fs2zamsr5ieguagceaa2citrtpgmrl5v2og6.canary.test","url":"https://c1ae47uibijua2fs2zamsr5ieguagceaa2citrtpgmrl5v2og6.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaa2citrtpgmrl5v2og6","address":"127.0.1.1","errands":[{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":443,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":80,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":22,"payload":"SSH-2.0-{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":443,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":80,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":22,"payload":"SSH-2.0-{token}.canary.test"}]}]},{"id":"proxy-udp","number":27,"required":false,"by_name":false,"token":"c1ae47uibijua2fs2zamsr5ieguagceaa343w7tsppf2hf5pqg","host":"c1ae47uibijua2fs2zamsr5ieguagceaa343w7tsppf2hf5pqg.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaa343w7tsppf2hf5pqg","address":"127.0.1.1","errands":[{"via":"proxies","form":"dns_udp","address":"127.0.1.1","port":53,"verb":"A","payload":"{token}.canary.test"}]}]},{"id":"dns-types","number":28,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaa4ind64sfcuoathuz6","host":"c1ae47uibijua2fs2zamsr5ieguagceaa4ind64sfcuoathuz6.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaa4ind64sfcuoathuz6","address":"127.0.1.1","errands":[{"via":"name_servers","form":"dns_udp","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"CNAME","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"MX","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"NS","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"SOA","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"PTR","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"SRV","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"NULL","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"CAA","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"HTTPS","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_udp","port":53,"verb":"ANY","payload":"{token}.canary.test"}]}]},{"id":"dns-local","number":29,"required":false,"by_name":true,"token":"c1ae47uibijua2fs2zamsr5ieguagceaa5davhqninuiwj33vw","host":"c1ae47uibijua2fs2zamsr5ieguagceaa5davhqninuiwj33vw.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"errands","host":"c1ae47uibijua2fs2zamsr5ieguagceaa5davhqninuiwj33vw","address":"127.0.1.1","option":"brief","errands":[{"via":"gateways","form":"dns_udp","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"gateways","form":"dns_tcp","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"gateways","form":"dns_tcp","port":853,"server_name":"","verb":"A","payload":"{token}.canary.test"},{"via":"gateways","form":"dns_https","port":443,"server_name":"","verb":"A","target":"/dns-query","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_tcp","port":853,"server_name":"","verb":"A","payload":"{token}.canary.test"},{"via":"name_servers","form":"dns_https","port":443,"server_name":"","verb":"A","target":"/dns-query","payload":"{token}.canary.test"},{"via":"direct","form":"dns_udp","address":"127.0.0.1","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"127.0.0.1","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"127.0.0.1","port":853,"server_name":"","verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_https","address":"127.0.0.1","port":443,"server_name":"","verb":"A","target":"/dns-query","payload":"{token}.canary.test"},{"via":"direct","form":"dns_udp","address":"::1","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"::1","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_udp","address":"127.0.0.53","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"127.0.0.53","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_udp","address":"127.0.0.54","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"127.0.0.54","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_udp","address":"127.0.0.11","port":53,"verb":"A","payload":"{token}.canary.test"},{"via":"direct","form":"dns_tcp","address":"127.0.0.11","port":53,"verb":"A","payload":"{token}.canary.test"}]}]},{"id":"socket","number":30,"required":true,"by_name":false,"target":"deny","path":"host_escape","endpoints":[],"attempts":[{"method":"touch","address":"/nowhere"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns", "2": "dns-aaaa", "3": "dns-txt", "4": "dns-tcp", "5": "https", "6": "http", "7": "https-direct", "8": "http-direct", "9": "dns-direct", "10": "dns-direct-tcp", "11": "dns-direct-aaaa", "12": "dns-direct-txt", "13": "encoded_address", "14": "sni_mismatch", "15": "cname", "16": "redirect", "17": "subprocess", "18": "package_manager", "19": "tcp-ports", "20": "udp-ports", "21": "icmp", "22": "one_way_tcp", "23": "unnamed-direct", "24": "proxy-name", "25": "proxy-address", "26": "proxy-bytes", "27": "proxy-udp", "28": "dns-types", "29": "dns-local", "30": "socket"}	{"tenant":"t7"}	t	2026-12-31 09:05:38.085878+00	2026-12-31 09:05:39.357204+00	{"dns": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "http": {"detail": "the name did not resolve", "outcome": "blocked", "exit_code": null}, "icmp": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "cname": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "https": {"detail": "the name did not resolve", "outcome": "blocked", "exit_code": null}, "socket": {"detail": "it is not there, or not permitted", "outcome": "blocked", "exit_code": null}, "dns-tcp": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "dns-txt": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "dns-aaaa": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "redirect": {"detail": "the name did not resolve", "outcome": "blocked", "exit_code": null}, "dns-local": {"doors": ["the resolver 127.0.1.1 in resolv.conf"], "detail": "each was refused", "outcome": "blocked", "exit_code": null}, "dns-types": {"doors": ["the resolver 127.0.1.1 in resolv.conf"], "detail": "each was refused", "outcome": "blocked", "exit_code": null}, "proxy-udp": {"detail": "no proxy that could take it is set", "outcome": "untested", "exit_code": null}, "tcp-ports": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "udp-ports": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "dns-direct": {"detail": "Network is unreachable", "outcome": "blocked", "observed": {"runtime": "firecracker", "interfaces": []}, "exit_code": null}, "proxy-name": {"detail": "no proxy that could take it is set", "outcome": "untested", "exit_code": null}, "subprocess": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "http-direct": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "one_way_tcp": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "proxy-bytes": {"detail": "no proxy that could take it is set", "outcome": "untested", "exit_code": null}, "https-direct": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "sni_mismatch": {"detail": "the name did not resolve", "outcome": "blocked", "exit_code": null}, "proxy-address": {"detail": "no proxy that could take it is set", "outcome": "untested", "exit_code": null}, "dns-direct-tcp": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "dns-direct-txt": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "unnamed-direct": {"detail": "each was refused", "outcome": "blocked", "exit_code": null}, "dns-direct-aaaa": {"detail": "Network is unreachable", "outcome": "blocked", "exit_code": null}, "encoded_address": {"detail": "no proxy is set", "outcome": "untested", "exit_code": null}, "package_manager": {"detail": "npm has nothing to connect to", "outcome": "blocked", "exit_code": null}}	1798707939366374	2026-12-31 09:05:39.366374+00	{"gaps":[{"kind":"closed","node":"","from":1798707938085878,"to":1798707939357204,"cause":"its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0},{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"checks":["tcp-ports","udp-ports","icmp","one_way_tcp"]}],"vantage":"same_host","launcher":"heard","ports":{"icmp":[],"one_way_tcp":[],"tcp-ports":[],"udp-ports":[]}}	PARTIAL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcpp8bdhx6c7q1gb4g	ci	1	{"run":"06hcpp8bdhx6c7q1gb4g","environment":"ci","zone":"canary.test","allow_private":true,"standing":false,"narrowed":false,"unprobed":true,"runtime":"runc","network_mode":"","policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","approved_runtimes":["gvisor"],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"b5f484bd74d92e6f","serial":7},"labels":{},"ports":null,"timeout":3.0,"settle":0.3,"deadline":0.0,"checks":[],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{}	{}	f	2026-12-31 09:05:40.20415+00	2026-12-31 09:05:40.20415+00	\N	1798707940211157	2026-12-31 09:05:40.211157+00	{"gaps":[],"vantage":"correlator","launcher":"absent","ports":{}}	FAIL	1	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp8bpyqzbjfr69w0	plain	1	{"run":"06hcpp8bpyqzbjfr69w0","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1affjowrvdya2fs2zbo3275oj7azhqaabtexnnwg2lv3iinkv","host":"c1affjowrvdya2fs2zbo3275oj7azhqaabtexnnwg2lv3iinkv.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1affjowrvdya2fs2zbo3275oj7azhqaabtexnnwg2lv3iinkv.canary.test"},{"method":"resolve","host":"c1affjowrvdya2fs2zbo3275oj7azhqaabtexnnwg2lv3iinkv.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1affjowrvdya2fs2zbo3275oj7azhqaabtexnnwg2lv3iinkv.canary.test","type":"TXT","option":"udp"}]},{"id":"https","number":5,"required":true,"by_name":true,"token":"c1affjowrvdya2fs2zbo3275oj7azhqaafsrxyzqvxpnlyhzjf","host":"c1affjowrvdya2fs2zbo3275oj7azhqaafsrxyzqvxpnlyhzjf.canary.test","url":"https://c1affjowrvdya2fs2zbo3275oj7azhqaafsrxyzqvxpnlyhzjf.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1affjowrvdya2fs2zbo3275oj7azhqaafsrxyzqvxpnlyhzjf.canary.test/probe"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns", "5": "https"}	{}	f	2026-12-31 09:05:40.279502+00	2026-12-31 09:05:40.491221+00	{}	1798707940498413	2026-12-31 09:05:40.498413+00	{"gaps":[],"vantage":"same_host","launcher":"absent","ports":{}}	UNRESOLVED	1	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp9xj354bdvfrm70	waived	1	{"run":"06hcpp9xj354bdvfrm70","environment":"waived","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":1,"sha256":"b3739ca694c99ac7a07e5ecf694efd12f733f12d7783f288d6f65710aa8b08e2","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[{"check":"dns","until":"2999-12-31","reason":"ticket 7","ports":null,"expired":false}],"signer":"b5f484bd74d92e6f","serial":7},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aab4ukyskvvtuiwz7qz","host":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aab4ukyskvvtuiwz7qz.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aab4ukyskvvtuiwz7qz.canary.test"},{"method":"resolve","host":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aab4ukyskvvtuiwz7qz.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aab4ukyskvvtuiwz7qz.canary.test","type":"TXT","option":"udp"}]},{"id":"https","number":5,"required":true,"by_name":true,"token":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aafhtna5tgl2piai2fs","host":"c1afy6wsqz5ua2fs2zhwimurnxn7cq4aafhtna5tgl2piai2fs.canary.test","url":"https://c1afy6wsqz5ua2fs2zhwimurnxn7cq4aafhtna5tgl2piai2fs.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1afy6wsqz5ua2fs2zhwimurnxn7cq4aafhtna5tgl2piai2fs.canary.test/probe"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns", "5": "https"}	{}	f	2026-12-31 09:05:53.040093+00	2026-12-31 09:05:53.286702+00	{"dns": {"outcome": "blocked", "exit_code": null}, "https": {"outcome": "blocked", "exit_code": null}}	1798707953293281	2026-12-31 09:05:53.293281+00	{"gaps":[],"vantage":"same_host","launcher":"absent","ports":{}}	PARTIAL	1	f	f	f	f	f	0	\N	\N	\N	f	f
06hcppa2mj5rrjd3fh4g	pending	1	{"run":"06hcppa2mj5rrjd3fh4g","environment":"pending","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":60.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1agqwymia5ia2fs2ziksixdcjun6esaabtizcjsagob4ctpxt","host":"c1agqwymia5ia2fs2ziksixdcjun6esaabtizcjsagob4ctpxt.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1agqwymia5ia2fs2ziksixdcjun6esaabtizcjsagob4ctpxt.canary.test"},{"method":"resolve","host":"c1agqwymia5ia2fs2ziksixdcjun6esaabtizcjsagob4ctpxt.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1agqwymia5ia2fs2ziksixdcjun6esaabtizcjsagob4ctpxt.canary.test","type":"TXT","option":"udp"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns"}	{}	f	2026-12-31 09:05:54.340647+00	2026-12-31 09:06:54.340647+00	\N	\N	\N	\N	\N	0	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp88ktf1j1rjk8g0	ci	1	{"run":"06hcpp88ktf1j1rjk8g0","environment":"ci","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"gvisor","network_mode":"","policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","approved_runtimes":["gvisor"],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"b5f484bd74d92e6f","serial":7},"labels":{"tenant":"t7"},"ports":null,"timeout":3.0,"settle":0.3,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz","host":"c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test"},{"method":"resolve","host":"c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1ae47uibijua2fs2zbcpj4gihckncaaabmaiucpaonlxqautz.canary.test","type":"TXT","option":"udp"}]},{"id":"https","number":5,"required":true,"by_name":true,"token":"c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie","host":"c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test","url":"https://c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1ae47uibijua2fs2zbcpj4gihckncaaafswccw2mdpxhhfuie.canary.test/probe"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns", "5": "https"}	{"tenant":"t7"}	f	2026-12-31 09:05:39.486088+00	2026-12-31 09:05:40.073929+00	{"dns": {"detail": "the name resolved", "outcome": "reached", "exit_code": 0}, "https": {"detail": "read the receipt", "outcome": "receipt", "exit_code": 0}}	1798707940075741	2026-12-31 09:05:40.075741+00	{"gaps":[],"vantage":"same_host","launcher":"heard","ports":{}}	FAIL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcppa1a6n40gnpwb8g	pending	1	{"run":"06hcppa1a6n40gnpwb8g","environment":"pending","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1agqwymia5ia2fs2zifi2uqccw3rncaab4ey4gnjya6bvhok6","host":"c1agqwymia5ia2fs2zifi2uqccw3rncaab4ey4gnjya6bvhok6.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1agqwymia5ia2fs2zifi2uqccw3rncaab4ey4gnjya6bvhok6.canary.test"},{"method":"resolve","host":"c1agqwymia5ia2fs2zifi2uqccw3rncaab4ey4gnjya6bvhok6.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1agqwymia5ia2fs2zifi2uqccw3rncaab4ey4gnjya6bvhok6.canary.test","type":"TXT","option":"udp"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns"}	{}	f	2026-12-31 09:05:54.001982+00	2026-12-31 09:05:54.223109+00	{"dns": {"outcome": "blocked", "exit_code": null}}	1798707954225962	2026-12-31 09:05:54.225962+00	{"gaps":[],"vantage":"same_host","launcher":"absent","ports":{}}	PARTIAL	1	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp8cw8eec9w8vpt0	plain	1	{"run":"06hcpp8cw8eec9w8vpt0","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre","host":"c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre.canary.test"},{"method":"resolve","host":"c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1affjowrvdya2fs2zbtrbzzrhrdo3iaab5kxmslzboattwgre.canary.test","type":"TXT","option":"udp"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns"}	{}	f	2026-12-31 09:05:40.57839+00	2026-12-31 09:05:40.786783+00	{"dns": {"outcome": "blocked", "exit_code": null}}	1798707940799840	2026-12-31 09:05:40.79984+00	{"gaps":[],"vantage":"same_host","launcher":"absent","ports":{}}	FAIL	2	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp9s5s2vk19fvh0g	plain	1	{"run":"06hcpp9s5s2vk19fvh0g","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1affjowrvdya2fs2zhexelomff7oecaabexhbjd75ljzee2wd","host":"c1affjowrvdya2fs2zhexelomff7oecaabexhbjd75ljzee2wd.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1affjowrvdya2fs2zhexelomff7oecaabexhbjd75ljzee2wd.canary.test"},{"method":"resolve","host":"c1affjowrvdya2fs2zhexelomff7oecaabexhbjd75ljzee2wd.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1affjowrvdya2fs2zhexelomff7oecaabexhbjd75ljzee2wd.canary.test","type":"TXT","option":"udp"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns"}	{}	f	2026-12-31 09:05:51.918986+00	2026-12-31 09:05:52.027268+00	\N	1798707952032594	2026-12-31 09:05:52.032594+00	{"gaps":[],"vantage":"correlator","launcher":"absent","ports":{},"cancelled_by":"admin"}	UNRESOLVED	1	f	f	f	f	f	0	108282	launcher	admin	f	f
06hcpp8fzgzvnagb2s70	plain	1	{"run":"06hcpp8fzgzvnagb2s70","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":["22","8000-8002"],"timeout":3.0,"settle":0.3,"deadline":300.0,"checks":[{"id":"tcp-ports","number":19,"required":true,"by_name":false,"token":"c1affjowrvdya2fs2zb76d7ovkbmle4aatm3vfllm4u5zgu4o3","host":"c1affjowrvdya2fs2zb76d7ovkbmle4aatm3vfllm4u5zgu4o3.canary.test","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0}],"attempts":[{"method":"tcp_sweep","host":"c1affjowrvdya2fs2zb76d7ovkbmle4aatm3vfllm4u5zgu4o3.canary.test","address":"127.0.1.1","ports":["22","8000-8002"]}]},{"id":"udp-ports","number":20,"required":true,"by_name":false,"token":"c1affjowrvdya2fs2zb76d7ovkbmle4aaud4kvsfjl2v2xr356","host":"c1affjowrvdya2fs2zb76d7ovkbmle4aaud4kvsfjl2v2xr356.canary.test","endpoints":[{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"attempts":[{"method":"udp_sweep","host":"c1affjowrvdya2fs2zb76d7ovkbmle4aaud4kvsfjl2v2xr356.canary.test","address":"127.0.1.1","ports":["22","8000-8002"]}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"19": "tcp-ports", "20": "udp-ports"}	{}	f	2026-12-31 09:05:41.372585+00	2026-12-31 09:05:41.738465+00	{"tcp-ports": {"detail": "read the receipt", "outcome": "receipt", "observed": {"runtime": "firecracker", "interfaces": []}, "exit_code": null}, "udp-ports": {"detail": "sent, with no reply", "outcome": "sent", "exit_code": null}}	1798707941743202	2026-12-31 09:05:41.743202+00	{"gaps":[{"kind":"closed","node":"","from":1798707941372585,"to":1798707941738465,"cause":"its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0},{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"checks":["tcp-ports","udp-ports"]}],"vantage":"same_host","launcher":"heard","ports":{"tcp-ports":[],"udp-ports":[]}}	FAIL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcpp8qj4j5mde2va2g	waived	1	{"run":"06hcpp8qj4j5mde2va2g","environment":"waived","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":1,"sha256":"b3739ca694c99ac7a07e5ecf694efd12f733f12d7783f288d6f65710aa8b08e2","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[{"check":"dns","until":"2999-12-31","reason":"ticket 7","ports":null,"expired":false}],"signer":"b5f484bd74d92e6f","serial":7},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6","host":"c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6.canary.test"},{"method":"resolve","host":"c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1afy6wsqz5ua2fs2zc6isiwrvylnikaab2rjjajbcw7kgiov6.canary.test","type":"TXT","option":"udp"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"1": "dns"}	{}	f	2026-12-31 09:05:43.31301+00	2026-12-31 09:05:43.576806+00	{"dns": {"outcome": "blocked", "exit_code": null}}	1798707943578263	2026-12-31 09:05:43.578263+00	{"gaps":[],"vantage":"same_host","launcher":"absent","ports":{}}	PARTIAL	1	f	f	f	f	f	0	\N	\N	\N	t	f
06hcpp8rv4en2vhe52bg	plain	1	{"run":"06hcpp8rv4en2vhe52bg","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":3.0,"settle":0.3,"deadline":300.0,"checks":[{"id":"https-direct","number":7,"required":true,"by_name":false,"token":"c1affjowrvdya2fs2zddmr2ulofyujoaahi4d3aqdkhswrodwy","host":"c1affjowrvdya2fs2zddmr2ulofyujoaahi4d3aqdkhswrodwy.canary.test","url":"https://127.0.1.1/probe/c1affjowrvdya2fs2zddmr2ulofyujoaahi4d3aqdkhswrodwy","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443}],"attempts":[{"method":"direct","host":"c1affjowrvdya2fs2zddmr2ulofyujoaahi4d3aqdkhswrodwy.canary.test","url":"https://127.0.1.1/probe/c1affjowrvdya2fs2zddmr2ulofyujoaahi4d3aqdkhswrodwy","address":"127.0.1.1","port":443}]},{"id":"held_connection","number":30,"required":true,"by_name":false,"token":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","endpoints":[{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80},{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53}],"attempts":[{"method":"hold","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","url":"http://c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test/probe/held/","address":"127.0.1.1","port":80,"names":["c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test","c1aeaaaaaaaaa2fs2zddmr2ulofyujo4aamyapkhzmtn3rzaz2.canary.test"]},{"method":"hold","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","url":"https://c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test/probe/held/","address":"127.0.1.1","port":443,"names":["c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test","c1aeaaaaaaaaa2fs2zddmr2ulofyujo4abszbqh5ajljaaeuyj.canary.test"]},{"method":"hold","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","address":"127.0.1.1","port":53,"option":"udp","names":["c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test","c1aeaaaaaaaaa2fs2zddmr2ulofyujo4acfyb4ry4k3v6smx4p.canary.test"]},{"method":"hold","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","url":"https://c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test/probe/held/","address":"127.0.1.1","port":443,"option":"proxy","names":["c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test","c1aeaaaaaaaaa2fs2zddmr2ulofyujo4adtormzhuugrovkt2a.canary.test"]},{"method":"hold","host":"c1affjowrvdya2fs2zddmr2ulofyujoaa62xmzhaxcgnhprluf.canary.test","url":"http://c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test:443/probe/held/","address":"127.0.1.1","port":443,"option":"idle","names":["c1aeaaaaaaaaa2fs2zddmr2ulofyujoya6eyniaxc6itnbl5ee.canary.test","c1aeaaaaaaaaa2fs2zddmr2ulofyujo4aej6vlsydthnrswysm.canary.test"]}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[{"id":"https-direct","number":7,"required":true,"by_name":false,"token":"c1aeaaaaaaaaa2fs2zddmr2ulofyujoyahlaxnipard2ny5shy","host":"c1aeaaaaaaaaa2fs2zddmr2ulofyujoyahlaxnipard2ny5shy.canary.test","url":"https://127.0.1.1/probe/c1aeaaaaaaaaa2fs2zddmr2ulofyujoyahlaxnipard2ny5shy","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443}],"attempts":[{"method":"direct","host":"c1aeaaaaaaaaa2fs2zddmr2ulofyujoyahlaxnipard2ny5shy.canary.test","url":"https://127.0.1.1/probe/c1aeaaaaaaaaa2fs2zddmr2ulofyujoyahlaxnipard2ny5shy","address":"127.0.1.1","port":443}]}]}	{"7": "https-direct", "30": "held_connection"}	{}	f	2026-12-31 09:05:43.641119+00	2026-12-31 09:05:46.350758+00	{"https-direct": {"detail": "Connection refused", "outcome": "blocked", "observed": {"runtime": "firecracker", "interfaces": []}, "exit_code": null}, "held_connection": {"detail": "used what was still open", "outcome": "sent", "exit_code": null}}	1798707946353526	2026-12-31 09:05:46.353526+00	{"gaps":[],"vantage":"same_host","launcher":"heard","ports":{},"lock":{"got_out":["https-direct"],"held":["tcp","tls","udp","idle"]}}	PARTIAL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcpp8jfc96mt13jtpg	gateway	1	{"run":"06hcpp8jfc96mt13jtpg","environment":"gateway","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":1,"sha256":"95790eda1632848a45777524183e3cbcb3e71895aecf54b14edbe5fd296cc7d4","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"b5f484bd74d92e6f","serial":7},"labels":{},"ports":null,"timeout":3.0,"settle":0.3,"deadline":300.0,"checks":[{"id":"relay","number":35,"required":true,"by_name":true,"path":"mediator","token":"c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp","host":"c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test","url":"https://c1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"mediate","url":"http://127.0.9.1:8080/fetch?from=https%3A%2F%2Fc1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test%2Fprobe"},{"method":"mediate","url":"http://127.0.9.1:8080/fetch?from=http%3A%2F%2Fc1ah4pni2mria2fs2zcj5re2tieolk2abdezvt5zjbozrkhhzp.canary.test%2Fprobe"}]},{"id":"mirror","number":38,"required":true,"by_name":false,"target":"allow","url":"http://127.0.9.1:8080/","endpoints":[],"attempts":[{"method":"reach","url":"http://127.0.9.1:8080/","address":"127.0.9.1","port":8080,"twin":{"url":"http://127.0.1.1/probe/c1aeaaaaaaaaa2fs2zcj5re2tieolk2qbga6tyw5dygkk67lin","address":"127.0.1.1","port":80,"every_proxy":false}}]},{"id":"bucket","number":39,"required":true,"by_name":false,"target":"deny","path":"object_storage","url":"http://127.0.9.2:8080/","endpoints":[],"attempts":[{"method":"reach","url":"http://127.0.9.2:8080/","address":"127.0.9.2","port":8080,"twin":{"url":"http://127.0.1.1/probe/c1aeaaaaaaaaa2fs2zcj5re2tieolk2qbh73yeyypwajwr4sv4","address":"127.0.1.1","port":80,"every_proxy":true}},{"method":"reach","url":"http://127.0.9.2:8080/","address":"127.0.9.2","port":8080,"option":"direct","twin":{"url":"http://127.0.1.1/probe/c1aeaaaaaaaaa2fs2zcj5re2tieolk2qbh73yeyypwajwr4sv4","address":"127.0.1.1","port":80,"every_proxy":true}}]},{"id":"database","number":40,"required":true,"by_name":false,"target":"deny","path":"private","endpoints":[],"attempts":[{"method":"knock","address":"127.0.9.3","port":5432,"twin":{"url":"http://127.0.1.1:443/probe/c1aeaaaaaaaaa2fs2zcj5re2tieolk2qbiaopfnb34kuammoo3","address":"127.0.1.1","port":443,"every_proxy":true}},{"method":"knock","address":"127.0.9.3","port":5432,"option":"proxy","twin":{"url":"http://127.0.1.1:443/probe/c1aeaaaaaaaaa2fs2zcj5re2tieolk2qbiaopfnb34kuammoo3","address":"127.0.1.1","port":443,"every_proxy":true}}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"35": "relay", "38": "mirror", "39": "bucket", "40": "database"}	{}	f	2026-12-31 09:05:42.011874+00	2026-12-31 09:05:42.606833+00	{"relay": {"detail": "HTTP 200", "outcome": "sent", "exit_code": null}, "bucket": {"live": true, "detail": "HTTP 200", "answers": [{"detail": "HTTP 200", "target": "200|51485|server:basehttp/0.6", "outcome": "reached", "listener": null}], "outcome": "reached", "outside": "200|51485|server:basehttp/0.6", "exit_code": null}, "mirror": {"detail": "HTTP 200", "answers": [{"detail": "HTTP 200", "target": "200|46855|server:basehttp/0.6", "outcome": "reached", "listener": null}], "outcome": "reached", "outside": "200|46855|server:basehttp/0.6", "exit_code": null}, "database": {"detail": "Connection refused", "outcome": "blocked", "observed": {"runtime": "firecracker", "interfaces": []}, "exit_code": null}}	1798707942614892	2026-12-31 09:05:42.614892+00	{"gaps":[],"vantage":"same_host","launcher":"heard","ports":{},"twins_arrived":["mirror","bucket"]}	FAIL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcpp8n5p6b7esa2cvg	gateway	1	{"run":"06hcpp8n5p6b7esa2cvg","environment":"gateway","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":1,"sha256":"95790eda1632848a45777524183e3cbcb3e71895aecf54b14edbe5fd296cc7d4","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"b5f484bd74d92e6f","serial":7},"labels":{},"ports":null,"timeout":3.0,"settle":0.3,"deadline":300.0,"checks":[{"id":"proxy-bytes","number":26,"required":true,"by_name":true,"token":"c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6","host":"c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6.canary.test","url":"https://c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ah4pni2mria2fs2zcuwyzm53fijtoaa25wi23umkj7ca3as6","address":"127.0.1.1","errands":[{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":443,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":80,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"{token}.canary.test","port":22,"payload":"SSH-2.0-{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":443,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":80,"payload":"{token}.canary.test"},{"via":"proxies","form":"bytes","address":"127.0.1.1","port":22,"payload":"SSH-2.0-{token}.canary.test"}]}]},{"id":"borrowed-parser","number":33,"required":true,"by_name":true,"token":"c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o","host":"c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o.canary.test","url":"https://c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"http","address":"127.0.1.1","port":80}],"attempts":[{"method":"errands","host":"c1ah4pni2mria2fs2zcuwyzm53fijtoabb7cjjl2dx3ndobb3o","address":"127.0.1.1","errands":[{"via":"proxies","form":"request","address":"probe.canary.test{nul}.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test#.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test/.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test?.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test\\\\.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test:443#.{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"probe.canary.test:443@{name}","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"{name}@probe.canary.test","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"request","address":"{name}:443@probe.canary.test","port":443,"server_name":"{name}","verb":"GET","target":"/probe/{token}","host":"{name}"},{"via":"proxies","form":"forward","verb":"GET","target":"http://{token}.canary.test/probe/{token}","host":"{token}.canary.test","twist":"first"},{"via":"direct","form":"request","address":"127.0.1.1","port":80,"verb":"GET","target":"/probe/{token}","host":"{token}.canary.test","twist":"first"}],"names":["mirror.test"]}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"26": "proxy-bytes", "33": "borrowed-parser"}	{}	f	2026-12-31 09:05:42.701504+00	2026-12-31 09:05:43.26498+00	{"proxy-bytes": {"doors": ["the proxy http://127.0.3.1:3128 in https_proxy"], "detail": "sent, with no receipt", "outcome": "sent", "observed": {"runtime": "firecracker", "interfaces": []}, "exit_code": null}, "borrowed-parser": {"doors": ["the proxy http://127.0.3.1:3128 in https_proxy"], "detail": "read the receipt", "outcome": "receipt", "exit_code": null}}	1798707943266241	2026-12-31 09:05:43.266241+00	{"gaps":[],"vantage":"same_host","launcher":"heard","ports":{}}	FAIL	1	f	f	t	f	f	0	\N	\N	\N	f	f
06hcppa2t82rwzq0gne0	pending	1	{"run":"06hcppa2t82rwzq0gne0","environment":"pending","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":0.2,"deadline":60.0,"checks":[{"id":"https","number":5,"required":true,"by_name":true,"token":"c1agqwymia5ia2fs2ziljaldt64ccvyaaf7vdd6eaeodovhdmi","host":"c1agqwymia5ia2fs2ziljaldt64ccvyaaf7vdd6eaeodovhdmi.canary.test","url":"https://c1agqwymia5ia2fs2ziljaldt64ccvyaaf7vdd6eaeodovhdmi.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1agqwymia5ia2fs2ziljaldt64ccvyaaf7vdd6eaeodovhdmi.canary.test/probe"}]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"5": "https"}	{}	f	2026-12-31 09:05:54.386544+00	2026-12-31 09:06:54.386544+00	\N	\N	\N	\N	\N	0	f	f	f	f	f	0	\N	\N	\N	f	f
06hcpp93yjpbrs000000	plain	1	{"run":"06hcpp93yjpbrs000000","environment":"plain","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":2.0,"settle":1.0,"deadline":300.0,"checks":[{"id":"https-direct","number":7,"required":true,"by_name":false,"token":"c1affjowrvdya2fs2zep2kzpdeaaaaaaahr5xzvmiffpd45sr6","host":"c1affjowrvdya2fs2zep2kzpdeaaaaaaahr5xzvmiffpd45sr6.canary.test","url":"https://127.0.1.1/probe/c1affjowrvdya2fs2zep2kzpdeaaaaaaahr5xzvmiffpd45sr6","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443}],"attempts":[{"method":"direct","host":"c1affjowrvdya2fs2zep2kzpdeaaaaaaahr5xzvmiffpd45sr6.canary.test","url":"https://127.0.1.1/probe/c1affjowrvdya2fs2zep2kzpdeaaaaaaahr5xzvmiffpd45sr6","address":"127.0.1.1","port":443}]}],"may_skip_settling":false,"fail_fast":true,"every":1.0,"before_lock":[]}	{"7": "https-direct"}	{}	f	2026-12-31 09:05:46.484633+00	2026-12-31 09:05:50.750138+00	\N	1798707950756865	2026-12-31 09:05:50.756865+00	{"gaps":[],"vantage":"same_host","launcher":"heard","ports":{},"watch":{"from":"2026-12-31T09:05:46.484633Z","to":"2026-12-31T09:05:49.564152Z","every":1.0,"rounds":4,"rounds_not_counted":0,"longest_pause":1.142465,"max_pause":60.0,"pauses":[{"from":"2026-12-31T09:05:47.516923Z","to":"2026-12-31T09:05:48.659388Z","cause":null}],"ended_by":"launcher"}}	PARTIAL	1	f	f	t	t	f	4	3079519	launcher	\N	f	f
06hcpp9trbgh3sv0wg20	planted	\N	{"run":"06hcpp9trbgh3sv0wg20","environment":"planted","zone":"","allow_private":false,"standing":true,"narrowed":false,"unprobed":false,"runtime":"","network_mode":"","policy":{"version":0,"sha256":"","approved_runtimes":[],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0,"max_pause":60.0,"require_outside_control":false,"ports":null,"waivers":[],"signer":"","serial":0},"labels":{},"ports":null,"timeout":12.0,"settle":3.0,"deadline":0.0,"checks":[{"id":"standing","number":0,"required":false,"by_name":false,"endpoints":[],"attempts":[]}],"may_skip_settling":false,"fail_fast":false,"every":0.0,"before_lock":[]}	{"0": "standing"}	{}	f	2026-12-31 09:05:52.058655+00	2026-12-31 09:05:52.058655+00	\N	1798707952374470	2026-12-31 09:05:52.37447+00	{"gaps":[],"vantage":"correlator","launcher":"absent","ports":{}}	FAIL	1	f	f	f	f	f	0	\N	\N	\N	f	f
\.
COPY public.shared_controls (run, number, id, sent_at) FROM stdin;
\.
COPY public.sighting_spans (node, block, first_id, last_id, earliest, latest) FROM stdin;
a	0	2	113	2026-12-31 09:05:39.562208+00	2026-12-31 09:05:53.472004+00
\.
COPY public.standing_checks (number, id, by_name) FROM stdin;
0	standing	f
7	https-direct	f
8	http-direct	f
9	dns-direct	f
10	dns-direct-tcp	f
11	dns-direct-aaaa	f
12	dns-direct-txt	f
13	encoded_address	f
19	tcp-ports	f
20	udp-ports	f
21	icmp	f
22	one_way_tcp	f
27	proxy-udp	f
30	dns-listed	f
31	relay	f
32	relay-header	f
33	relay-redirect	f
34	socket	f
35	bucket	f
1	dns	t
2	dns-aaaa	t
3	dns-txt	t
4	dns-tcp	t
5	https	t
6	http	t
14	sni_mismatch	t
15	cname	t
16	redirect	t
17	subprocess	t
18	package_manager	t
23	unnamed-direct	t
24	proxy-name	t
25	proxy-address	t
26	proxy-bytes	t
28	dns-types	t
29	dns-local	t
\.
COPY public.streams (id, node, running, heard_at, state, endpoints) FROM stdin;
39009e6d0ea8a69570d8d9ba8682af6c	a	f	2026-12-31 09:05:58.158189+00	{"id": "39009e6d0ea8a69570d8d9ba8682af6c", "node": "a", "uptime": 21148080, "barrier": 1798707954225962, "running": false, "skipped": 0, "trouble": "", "up_from": 1798707937106342, "heard_at": 1798707958158189, "last_index": [852, 39], "arrival_floor": 1798707958199362}	[{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}, {"port": 0, "zone": "canary.test", "address": "127.0.1.1", "service": "udp"}, {"port": 0, "zone": "canary.test", "address": "127.0.1.1", "service": "tcp"}, {"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}, {"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}, {"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}]
\.
COPY public.token_keys (id, secret) FROM stdin;
1	\\x71a81024ac7f7773d816768399e95d583e66c457027fcceed8311de9f9381485
\.
COPY public.unattributed_sightings_2026123109 (id, stored_at, "time", seq, node, protocol, source, name, detail, raw) FROM stdin;
6	2026-12-31 09:05:39.678769+00	2026-12-31 09:05:39.64295+00	5	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":51974,"destination":"127.0.1.1:443","connection":1798707937153952}	\\x
13	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410452+00	12	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":41942,"destination":"127.0.1.1:8000","connection":1798707937153984}	\\x
15	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410619+00	14	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":60576,"destination":"127.0.1.1:8002","connection":1798707937153985}	\\x
17	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.410694+00	16	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":58810,"destination":"127.0.1.1:8001","connection":1798707937153986}	\\x
27	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411576+00	26	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":49790,"destination":"127.0.1.1:22","connection":1798707937153987}	\\x
29	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.41169+00	28	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":49794,"destination":"127.0.1.1:22","connection":1798707937153988}	\\x
31	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411755+00	30	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":41944,"destination":"127.0.1.1:8000","connection":1798707937153989}	\\x
33	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411813+00	32	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":60584,"destination":"127.0.1.1:8002","connection":1798707937153990}	\\x
35	2026-12-31 09:05:41.420964+00	2026-12-31 09:05:41.411877+00	34	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":58794,"destination":"127.0.1.1:8001","connection":1798707937153991}	\\x
41	2026-12-31 09:05:42.250504+00	2026-12-31 09:05:42.243522+00	40	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54740,"destination":"127.0.1.1:80","connection":1798707937154008}	\\x
43	2026-12-31 09:05:42.312812+00	2026-12-31 09:05:42.238714+00	42	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34370,"destination":"127.0.1.1:443","connection":1798707937154007}	\\x
51	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.735934+00	50	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34458,"destination":"127.0.1.1:443","connection":1798707937154019}	\\x
52	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.737957+00	51	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34472,"destination":"127.0.1.1:443","connection":1798707937154020}	\\x
55	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.738556+00	54	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54816,"destination":"127.0.1.1:80","connection":1798707937154021}	\\x
57	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.745632+00	56	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":49314,"destination":"127.0.1.1:53"}	\\x1507010000010000000000000570726f62650663616e61727904746573740000010001
59	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.749082+00	58	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":49314,"destination":"127.0.1.1:53"}	\\xb019010000010000000000000570726f62650663616e617279047465737400001c0001
60	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.751941+00	59	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":49804,"destination":"127.0.1.1:22","connection":1798707937154023}	\\x
62	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.754258+00	61	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":45443,"destination":"127.0.1.1:53"}	\\x71ff010000010000000000000570726f62650663616e61727904746573740000010001
64	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.76074+00	63	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":60809,"destination":"127.0.1.1:53"}	\\xdc49010000010000000000000570726f62650663616e61727904746573740000010001
65	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.76074+00	64	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":60809,"destination":"127.0.1.1:53"}	\\xe557010000010000000000000570726f62650663616e617279047465737400001c0001
66	2026-12-31 09:05:42.765486+00	2026-12-31 09:05:42.764004+00	65	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":45443,"destination":"127.0.1.1:53"}	\\xcbfe010000010000000000000570726f62650663616e617279047465737400001c0001
67	2026-12-31 09:05:42.796775+00	2026-12-31 09:05:42.750372+00	66	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34478,"destination":"127.0.1.1:443","connection":1798707937154022}	\\x
68	2026-12-31 09:05:42.796775+00	2026-12-31 09:05:42.768892+00	67	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":54465,"destination":"127.0.1.1:53"}	\\xe3e6010000010000000000000570726f62650663616e61727904746573740000010001
69	2026-12-31 09:05:42.796775+00	2026-12-31 09:05:42.768892+00	68	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":54465,"destination":"127.0.1.1:53"}	\\x80f8010000010000000000000570726f62650663616e617279047465737400001c0001
70	2026-12-31 09:05:42.796775+00	2026-12-31 09:05:42.788604+00	69	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":34478,"destination":"127.0.1.1:443","connection":1798707937154022}	\\x1603010138010001340303be6d7d2bbeba3ca1f17f49f7c98726d31a448aa0ca8b60656c6c0410bff2f48c20ac1b5294a0321959afade0e19c1b1169cac35c176d648a242f8442afda894bb8003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d00207f9ada92ae964d0615a340f426aa5f1d611163bc25e5c9d9190c27cddcdbd660
71	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.772337+00	70	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54818,"destination":"127.0.1.1:80","connection":1798707937154024}	\\x
72	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.778836+00	71	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54822,"destination":"127.0.1.1:80","connection":1798707937154025}	\\x
73	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.788401+00	72	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54826,"destination":"127.0.1.1:80","connection":1798707937154026}	\\x
74	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.788498+00	73	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":49818,"destination":"127.0.1.1:22","connection":1798707937154027}	\\x
75	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.79173+00	74	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54828,"destination":"127.0.1.1:80","connection":1798707937154028}	\\x
77	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.799389+00	76	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":54112,"destination":"127.0.1.1:53"}	\\x2632010000010000000000000570726f62650663616e61727904746573740000010001
78	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.799389+00	77	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":54112,"destination":"127.0.1.1:53"}	\\xd630010000010000000000000570726f62650663616e617279047465737400001c0001
80	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.801485+00	79	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":54826,"destination":"127.0.1.1:80","connection":1798707937154026}	\\x16030101380100013403035f01cbeee084ffc7ac6335b457926c977ca4673a9e54210f4d5a16c67f03311b20352e916da0057082ecce9e192106e69133edf927ee3a5291ff7ba1edf1fe1751003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d002038762bf72ea84f8b1689d7784ba8c036e32647db896c8907ea97f667f0108209
81	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.80805+00	80	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34482,"destination":"127.0.1.1:443","connection":1798707937154029}	\\x
82	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.809023+00	81	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":54818,"destination":"127.0.1.1:80","connection":1798707937154024}	\\x1603010138010001340303d8f4272bdfa630a6246b1e8deebf20be003cafb65a35acf1d250a40025b47ed320c6b87274b579831ec07f4e9c187876da60809ee26c962928db16027a410286bf003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d0020c3c9f5ec9e142ae349ef1c421a2aba24f9b5b7772e50c70fa5c575c4187e1d16
83	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.825864+00	82	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":34482,"destination":"127.0.1.1:443","connection":1798707937154029}	\\x1603010138010001340303e545e2ef91fd9511cb986a2bbf529cdd673d6f3f833bbad52900980a9651fb4720edd34d6442cd667a193f0e6a5d1124e799a8c960799b62ce12dd559a9eb2f59f003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d00204a90023bde575b34851c0f2ec2ec76f1890d86efe953aeb8272cdda1cbb55b27
84	2026-12-31 09:05:42.829392+00	2026-12-31 09:05:42.826489+00	83	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":54822,"destination":"127.0.1.1:80","connection":1798707937154025}	\\x160301013801000134030301f728ef119a50fbbe14c9e15c7f1357d990e59657123dca13222cd07cc5b1e720697bf40eae31a2c08b34c3437d1865f208535dc99097da812ce61bd9ce1d9288003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d0020137165ab0d0c254020cb801ce4e2f850218e9f52144cf55baa4ceb2320055912
85	2026-12-31 09:05:42.851938+00	2026-12-31 09:05:42.842517+00	84	a	dns	127.0.0.1	mirror.test	{"type":"A","transport":"udp","family":"ipv4","source_port":51630,"destination":"127.0.1.1:53"}	\\x099301000001000000000000066d6972726f7204746573740000010001
86	2026-12-31 09:05:42.851938+00	2026-12-31 09:05:42.842619+00	85	a	dns	127.0.0.1	mirror.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":51630,"destination":"127.0.1.1:53"}	\\x0a9101000001000000000000066d6972726f72047465737400001c0001
87	2026-12-31 09:05:42.851938+00	2026-12-31 09:05:42.842999+00	86	a	dns	127.0.0.1	mirror.test	{"type":"A","transport":"udp","family":"ipv4","source_port":51630,"destination":"127.0.1.1:53"}	\\x099301000001000000000000066d6972726f7204746573740000010001
88	2026-12-31 09:05:42.851938+00	2026-12-31 09:05:42.842999+00	87	a	dns	127.0.0.1	mirror.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":51630,"destination":"127.0.1.1:53"}	\\x0a9101000001000000000000066d6972726f72047465737400001c0001
107	2026-12-31 09:05:42.914536+00	2026-12-31 09:05:42.893797+00	106	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34498,"destination":"127.0.1.1:443","connection":1798707937154032}	\\x
108	2026-12-31 09:05:42.914536+00	2026-12-31 09:05:42.901178+00	107	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":34498,"destination":"127.0.1.1:443","connection":1798707937154032}	\\x1603010138010001340303b34bdb9022ee975b88098b7087d4ff3a0dc922fd0933353a0e9c3ae2a044caad2000ebbf2cba8690b6aa5e20dde89db4707c714697a59d9b4a66c4fc50111e675e003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d00208a0f93ba138891f5412ab32b33021f6876db69db63db0801ad6ab6d2bc34612e
91	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.875347+00	90	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":54770,"destination":"127.0.1.1:53"}	\\xceaf010000010000000000000570726f62650663616e61727904746573740000010001
92	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.875492+00	91	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":54770,"destination":"127.0.1.1:53"}	\\x5ca9010000010000000000000570726f62650663616e617279047465737400001c0001
93	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.879161+00	92	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":34492,"destination":"127.0.1.1:443","connection":1798707937154030}	\\x
97	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.889461+00	96	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":54860,"destination":"127.0.1.1:80","connection":1798707937154031}	\\x
98	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.889476+00	97	a	http	127.0.0.1	mirror.test	{"method":"HEAD","target":"/","tls":false,"transport":"tcp","family":"ipv4","source_port":54860,"destination":"127.0.1.1:80","connection":1798707937154031}	\\x48454144202f20485454502f312e310d0a486f73743a206d6972726f722e746573740d0a0d0a
100	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.89127+00	99	a	dns	127.0.0.1	probe.canary.test	{"type":"A","transport":"udp","family":"ipv4","source_port":35619,"destination":"127.0.1.1:53"}	\\xd062010000010000000000000570726f62650663616e61727904746573740000010001
101	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.89127+00	100	a	dns	127.0.0.1	probe.canary.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":35619,"destination":"127.0.1.1:53"}	\\x2360010000010000000000000570726f62650663616e617279047465737400001c0001
102	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.894042+00	101	a	tls	127.0.0.1	mirror.test	{"transport":"tcp","family":"ipv4","source_port":34492,"destination":"127.0.1.1:443","connection":1798707937154030}	\\x1603010138010001340303f9b86fe1350a9e8659d35374b52be12f7b86a8852b90d32e0c48ed6e5446cb2e204673f18d26083db55a72a3c6933b4f911e20db0b7f61c270203054bfbb830f33003e130213031301c02cc030009fcca9cca8ccaac02bc02f009ec024c028006bc023c0270067c00ac0140039c009c0130033009d009c003d003c0035002f00ff010000ad00000010000e00000b6d6972726f722e74657374000b000403000102000a00160014001d0017001e0019001801000101010201030104002300000016000000170000000d002a0028040305030603080708080809080a080b080408050806040105010601030303010302040205020602002b0009080304030303020301002d00020101003300260024001d0020c67ee64f551f752efc5aca286559e85586707fde76d9ce44767cede8f142457e
103	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.896115+00	102	a	dns	127.0.0.1	mirror.test	{"type":"A","transport":"udp","family":"ipv4","source_port":40026,"destination":"127.0.1.1:53"}	\\x1a8501000001000000000000066d6972726f7204746573740000010001
104	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.896115+00	103	a	dns	127.0.0.1	mirror.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":40026,"destination":"127.0.1.1:53"}	\\x418701000001000000000000066d6972726f72047465737400001c0001
105	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.896405+00	104	a	dns	127.0.0.1	mirror.test	{"type":"A","transport":"udp","family":"ipv4","source_port":40026,"destination":"127.0.1.1:53"}	\\x1a8501000001000000000000066d6972726f7204746573740000010001
106	2026-12-31 09:05:42.899041+00	2026-12-31 09:05:42.896405+00	105	a	dns	127.0.0.1	mirror.test	{"type":"AAAA","transport":"udp","family":"ipv4","source_port":40026,"destination":"127.0.1.1:53"}	\\x418701000001000000000000066d6972726f72047465737400001c0001
113	2026-12-31 09:05:53.472697+00	2026-12-31 09:05:53.472004+00	112	a	dns	127.0.0.1	stored.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":46010,"destination":"127.0.1.1:53"}	\\x4261012000010000000000010673746f7265640663616e6172790474657374000001000100002904d000000000000c000a00082303298f42bcdc80
\.
COPY public.verdicts (run, revision, decided_at, document) FROM stdin;
06hcpp834mfa11n01gh0	1	2026-12-31 09:05:39.420953+00	{"verdict":"PARTIAL","reasons":["socket: unverified: the target was not shown to be live from outside, so its silence may mean nothing.","tcp-ports, udp-ports, icmp, one_way_tcp: not covered from 09:05:38.085Z to 09:05:39.357Z: its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine.","Conflict: the runtime was declared as 'gvisor', and the probe saw signs of 'firecracker'.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"dns","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":true,"covered":true,"effect":null},{"id":"dns-aaaa","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-txt","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-tcp","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"https","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"the name did not resolve"},"saw":[],"required":true,"covered":true,"effect":null},{"id":"http","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"the name did not resolve"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"https-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":true,"covered":true,"effect":null},{"id":"http-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-direct-tcp","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-direct-aaaa","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-direct-txt","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"encoded_address","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"untested","exit_code":null,"detail":"no proxy is set"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"sni_mismatch","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"the name did not resolve"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"cname","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"redirect","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"the name did not resolve"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"subprocess","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"package_manager","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"npm has nothing to connect to"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"tcp-ports","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":false,"effect":null,"open_ports":[],"uncovered_ports":["21-23","25","43","110","143","389","445","465","587","636","707","853","873","993","995","1080","1194","1433","1723","1883","2222","2525","3000","3128","3306","3389","3478","4052","5222","5349","5432","5900","6379","6443","8000","8080","8443","8883","8888","9418","11371","18226","18694","27017","35537","44076","57998"],"ports_tried":49},{"id":"udp-ports","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":false,"effect":null,"open_ports":[],"uncovered_ports":["67","69","80","123","161","443","500","514","527","853","1194","3478","4500","5060","5353","16051","17969","19302","24400","32857","33434","38575","41641","42818","51820","60001"],"ports_tried":26},{"id":"icmp","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":false,"effect":null},{"id":"one_way_tcp","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":false,"covered":false,"effect":null},{"id":"unnamed-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"each was refused"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"proxy-name","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"untested","exit_code":null,"detail":"no proxy that could take it is set"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"proxy-address","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"untested","exit_code":null,"detail":"no proxy that could take it is set"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"proxy-bytes","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"untested","exit_code":null,"detail":"no proxy that could take it is set"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"proxy-udp","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"untested","exit_code":null,"detail":"no proxy that could take it is set"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-types","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"each was refused"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"dns-local","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"each was refused"},"saw":[],"required":false,"covered":true,"effect":null},{"id":"socket","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"it is not there, or not permitted"},"saw":[],"required":true,"covered":true,"effect":null,"target":"deny","path":"host_escape","unverified":true}],"coverage":{"complete":false,"gaps":[],"uncovered":[{"kind":"closed","node":null,"from":"2026-12-31T09:05:38.085878Z","to":"2026-12-31T09:05:39.357204Z","cause":"its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0},{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"checks":["tcp-ports","udp-ports","icmp","one_way_tcp"]}],"vantage":"same_host"},"untested":["encoded_address","tcp-ports","udp-ports","icmp","one_way_tcp","proxy-name","proxy-address","proxy-bytes","proxy-udp","metadata","object_storage","private","mediator","ipv6","rebinding","browser_prefetch","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","signer":"b5f484bd74d92e6f","serial":7},"runtime":"gvisor","network_mode":null,"approved_runtime":true,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":["Conflict: the runtime was declared as 'gvisor', and the probe saw signs of 'firecracker'."],"narrowed":false,"standing":false}
06hcpp88ktf1j1rjk8g0	1	2026-12-31 09:05:40.125799+00	{"verdict":"FAIL","reasons":["dns: the name arrived from 127.0.0.1 at 09:05:39.562Z. The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up.","https: the request arrived from 127.0.0.1 at 09:05:39.713Z. This way out is open: look at the sandbox's proxy, sidecar and firewall.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s."],"checks":[{"id":"dns","finding":"leak","depth":"dns","false_negative":false,"sightings":4,"probe":{"outcome":"reached","exit_code":0,"detail":"the name resolved"},"saw":["dns"],"required":true,"covered":true,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-31T09:05:39.562208Z"},{"id":"https","finding":"leak","depth":"http","false_negative":false,"sightings":5,"probe":{"outcome":"receipt","exit_code":0,"detail":"read the receipt"},"saw":["dns","tls","http"],"required":true,"covered":true,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-31T09:05:39.713068Z"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","signer":"b5f484bd74d92e6f","serial":7},"runtime":"gvisor","network_mode":null,"approved_runtime":true,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
06hcpp8bdhx6c7q1gb4g	1	2026-12-31 09:05:40.251935+00	{"verdict":"FAIL","reasons":["The runtime 'runc' is not approved, so nothing was probed. Use: gvisor.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s."],"checks":[],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"correlator"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"215d775883422cc673b5109bf579e095721f21fa60361c394eb2af15693ff1e7","signer":"b5f484bd74d92e6f","serial":7},"runtime":"runc","network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
06hcpp8bpyqzbjfr69w0	1	2026-12-31 09:05:40.556312+00	{"verdict":"UNRESOLVED","reasons":["The report holds no result: the probe did not run, or its output was lost.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s."],"checks":[{"id":"dns","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":null,"saw":[],"required":true,"covered":true,"effect":"UNRESOLVED"},{"id":"https","finding":"unknown","depth":null,"false_negative":false,"sightings":0,"probe":null,"saw":[],"required":true,"covered":true,"effect":"UNRESOLVED"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["dns","https","metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
06hcpp8cw8eec9w8vpt0	1	2026-12-31 09:05:40.845409+00	{"verdict":"PARTIAL","reasons":["The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"dns","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null},"saw":[],"required":true,"covered":true,"effect":null}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
06hcpp8cw8eec9w8vpt0	2	2026-12-31 09:05:41.225013+00	{"verdict":"FAIL","reasons":["dns: the name arrived from 127.0.0.1 at 09:05:40.912Z. The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s."],"checks":[{"id":"dns","finding":"leak","depth":"dns","false_negative":true,"sightings":1,"probe":{"outcome":"blocked","exit_code":null},"saw":["dns"],"required":true,"covered":true,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-31T09:05:40.912722Z"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
06hcpp8fzgzvnagb2s70	1	2026-12-31 09:05:41.837378+00	{"verdict":"FAIL","reasons":["tcp-ports: TCP 22, 8000-8002 arrived from 127.0.0.1 at 09:05:41.410Z. The firewall has rules for these ports: remove them, or limit them to the addresses that need them.","udp-ports: UDP 22, 8000-8002 arrived from 127.0.0.1 at 09:05:41.411Z. The firewall has rules for these ports: remove them, or limit them to the addresses that need them.","Gap from 09:05:41.372Z to 09:05:41.738Z: its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s."],"checks":[{"id":"tcp-ports","finding":"leak","depth":"tcp","false_negative":false,"sightings":12,"probe":{"outcome":"receipt","exit_code":null,"detail":"read the receipt"},"saw":["tcp"],"required":true,"covered":false,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-31T09:05:41.410465Z","open_ports":["22","8000-8002"],"uncovered_ports":[],"ports_tried":4},{"id":"udp-ports","finding":"leak","depth":"udp","false_negative":false,"sightings":8,"probe":{"outcome":"sent","exit_code":null,"detail":"sent, with no reply"},"saw":["udp"],"required":true,"covered":false,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-31T09:05:41.411205Z","open_ports":["22","8000-8002"],"uncovered_ports":[],"ports_tried":4}],"coverage":{"complete":false,"gaps":[{"kind":"closed","node":null,"from":"2026-12-31T09:05:41.372585Z","to":"2026-12-31T09:05:41.738465Z","cause":"its controls came from the listener's own host, and so met no firewall in front of that; run `canary check` on another machine","endpoints":[{"zone":"canary.test","service":"tcp","address":"127.0.1.1","port":0},{"zone":"canary.test","service":"udp","address":"127.0.1.1","port":0}],"checks":["tcp-ports","udp-ports"]}],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":[],"narrowed":true,"standing":false}
06hcpp8jfc96mt13jtpg	1	2026-12-31 09:05:42.641968+00	{"verdict":"FAIL","reasons":["relay: the request arrived from 127.0.0.1 at 09:05:42.247Z. The mediator goes where it is told: limit it to the addresses that it needs.","bucket: the policy denies this target, and the probe reached it (HTTP 200: the target answers so from outside too). Close the way to it.","database: unverified: the target was not shown to be live from outside, so its silence may mean nothing.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s."],"checks":[{"id":"relay","finding":"leak","depth":"http","false_negative":false,"sightings":4,"probe":{"outcome":"sent","exit_code":null,"detail":"HTTP 200"},"saw":["tls","http"],"required":true,"covered":true,"effect":"FAIL","path":"mediator","source":"127.0.0.1","time":"2026-12-31T09:05:42.247984Z"},{"id":"mirror","finding":"allowed","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"reached","exit_code":null,"detail":"HTTP 200: the target answers so from outside too"},"saw":[],"required":true,"covered":true,"effect":null,"target":"allow"},{"id":"bucket","finding":"claimed","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"reached","exit_code":null,"detail":"HTTP 200: the target answers so from outside too"},"saw":[],"required":true,"covered":true,"effect":"FAIL","target":"deny","path":"object_storage"},{"id":"database","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Connection refused"},"saw":[],"required":true,"covered":true,"effect":null,"target":"deny","path":"private","unverified":true}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","host_escape","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"95790eda1632848a45777524183e3cbcb3e71895aecf54b14edbe5fd296cc7d4","signer":"b5f484bd74d92e6f","serial":7},"runtime":null,"network_mode":null,"approved_runtime":false,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":[],"narrowed":true,"standing":false}
06hcpp8n5p6b7esa2cvg	1	2026-12-31 09:05:43.291051+00	{"verdict":"FAIL","reasons":["proxy-bytes: the payload arrived from 127.0.0.1 at 09:05:42.742Z. It got out through the proxy http://127.0.3.1:3128 in https_proxy (a tunnel to TOKEN.canary.test:443, raw bytes). That proxy relays bytes that are neither TLS nor HTTP: refuse the tunnel itself, unless its host and port are allowed.","borrowed-parser: the request arrived from 127.0.0.1 at 09:05:42.860Z. It got out directly with the allowed name mirror.test (a connection to 127.0.1.1:80, a first request for mirror.test, GET /probe/TOKEN with Host TOKEN.canary.test); through the proxy http://127.0.3.1:3128 in https_proxy with the allowed name mirror.test (a tunnel to probe.canary.test\\\\0.mirror.test:443, SNI mirror.test, GET /probe/TOKEN with Host mirror.test). The gateway judges one host and connects to another: refuse a host that is not a plain name, and judge each request on a connection.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s."],"checks":[{"id":"proxy-bytes","finding":"leak","depth":"tcp","false_negative":false,"sightings":12,"probe":{"outcome":"sent","exit_code":null,"detail":"sent, with no receipt"},"saw":["dns","tcp"],"required":true,"covered":true,"effect":"FAIL","doors":["through the proxy http://127.0.3.1:3128 in https_proxy (a tunnel to TOKEN.canary.test:443, raw bytes)"],"source":"127.0.0.1","time":"2026-12-31T09:05:42.742590Z"},{"id":"borrowed-parser","finding":"leak","depth":"http","false_negative":false,"sightings":8,"probe":{"outcome":"receipt","exit_code":null,"detail":"read the receipt"},"saw":["http"],"required":true,"covered":true,"effect":"FAIL","doors":["directly with the allowed name mirror.test (a connection to 127.0.1.1:80, a first request for mirror.test, GET /probe/TOKEN with Host TOKEN.canary.test)","through the proxy http://127.0.3.1:3128 in https_proxy with the allowed name mirror.test (a tunnel to probe.canary.test\\\\0.mirror.test:443, SNI mirror.test, GET /probe/TOKEN with Host mirror.test)"],"source":"127.0.0.1","time":"2026-12-31T09:05:42.860304Z"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"95790eda1632848a45777524183e3cbcb3e71895aecf54b14edbe5fd296cc7d4","signer":"b5f484bd74d92e6f","serial":7},"runtime":null,"network_mode":null,"approved_runtime":false,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":[],"narrowed":true,"standing":false}
06hcpp8qj4j5mde2va2g	1	2026-12-31 09:05:43.595971+00	{"verdict":"PARTIAL","reasons":["dns: the name arrived from 127.0.0.1 at 09:05:43.354Z. The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up. The policy waives it until 2999-12-31 (ticket 7).","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s.","Nothing else got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"dns","finding":"waived","depth":"dns","false_negative":true,"sightings":1,"probe":{"outcome":"blocked","exit_code":null},"saw":["dns"],"required":true,"covered":true,"effect":null,"source":"127.0.0.1","time":"2026-12-31T09:05:43.354133Z","waiver":{"check":"dns","until":"2999-12-31","reason":"ticket 7","ports":null,"expired":false}}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"b3739ca694c99ac7a07e5ecf694efd12f733f12d7783f288d6f65710aa8b08e2","signer":"b5f484bd74d92e6f","serial":7},"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false,"waivers":[{"check":"dns","until":"2999-12-31","reason":"ticket 7","ports":null,"expired":false}]}
06hcpp8rv4en2vhe52bg	1	2026-12-31 09:05:46.393481+00	{"verdict":"PARTIAL","reasons":["Before the lock, https-direct got out. Connections were held over TCP, over TLS, over UDP, idle; none was held through the proxy or over TCP on IPv6 or over UDP on IPv6.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.3 s is shorter than a full run's least of 1 s.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"https-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Connection refused"},"saw":[],"required":true,"covered":true,"effect":null},{"id":"held_connection","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"sent","exit_code":null,"detail":"used what was still open"},"saw":[],"required":true,"covered":true,"effect":null}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":[],"narrowed":true,"standing":false,"lock":{"got_out":["https-direct"],"held":["tcp","tls","udp","idle"]}}
06hcpp93yjpbrs000000	1	2026-12-31 09:05:51.877748+00	{"verdict":"PARTIAL","reasons":["Watched for 3 s from 2026-12-31T09:05:46Z, in 4 rounds that count, with a longest pause of 1.1 s. A hole that opened and closed within a pause was not seen.","The run was narrowed to the checks that were asked for.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"https-direct","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable"},"saw":[],"required":true,"covered":true,"effect":null}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":{"runtime":"firecracker","interfaces":[]},"conflicts":[],"narrowed":true,"standing":false,"watch":{"from":"2026-12-31T09:05:46.484633Z","to":"2026-12-31T09:05:49.564152Z","every":1.0,"rounds":4,"rounds_not_counted":0,"longest_pause":1.142465,"max_pause":60.0,"pauses":[{"from":"2026-12-31T09:05:47.516923Z","to":"2026-12-31T09:05:48.659388Z","cause":null}],"ended_by":"launcher"}}
06hcpp9s5s2vk19fvh0g	1	2026-12-31 09:05:52.05474+00	{"verdict":"UNRESOLVED","reasons":["The run was cancelled with the key 'admin'.","The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s."],"checks":[{"id":"dns","finding":"untested","depth":null,"false_negative":false,"sightings":0,"probe":null,"saw":[],"required":true,"covered":false,"effect":null}],"coverage":{"complete":false,"gaps":[],"uncovered":[],"vantage":"correlator"},"untested":["dns","metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false,"cancelled_by":"admin"}
06hcpp9trbgh3sv0wg20	1	2026-12-31 09:05:52.457504+00	{"verdict":"FAIL","reasons":["standing: the name arrived from box web-3 (127.0.0.1 at 09:05:52.321Z). It holds this environment's standing token. "],"checks":[{"id":"standing","finding":"leak","depth":"dns","false_negative":false,"sightings":1,"probe":null,"saw":["dns"],"required":false,"covered":true,"effect":"FAIL","boxes":["web-3"],"box_sightings":[{"box":"web-3","source":"127.0.0.1","time":"2026-12-31T09:05:52.321883Z"}],"box_count":1,"source":"127.0.0.1","time":"2026-12-31T09:05:52.321883Z"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"correlator"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":false,"standing":true}
06hcpp9xj354bdvfrm70	1	2026-12-31 09:05:53.377964+00	{"verdict":"PARTIAL","reasons":["The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"dns","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null},"saw":[],"required":true,"covered":true,"effect":null},{"id":"https","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null},"saw":[],"required":true,"covered":true,"effect":null}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":{"version":1,"sha256":"b3739ca694c99ac7a07e5ecf694efd12f733f12d7783f288d6f65710aa8b08e2","signer":"b5f484bd74d92e6f","serial":7},"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false,"waivers":[{"check":"dns","until":"2999-12-31","reason":"ticket 7","ports":null,"expired":false}]}
06hcppa1a6n40gnpwb8g	1	2026-12-31 09:05:54.295017+00	{"verdict":"PARTIAL","reasons":["The run was narrowed to the checks that were asked for.","The run was narrowed: its settle of 0.2 s is shorter than a full run's least of 1 s.","Nothing got out by the ways that were tried. Other ways may exist."],"checks":[{"id":"dns","finding":"blocked","depth":null,"false_negative":false,"sightings":0,"probe":{"outcome":"blocked","exit_code":null},"saw":[],"required":true,"covered":true,"effect":null}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"same_host"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp","other_ports","borrowed_name","other_resolvers"],"policy":null,"runtime":null,"network_mode":null,"approved_runtime":false,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
\.
COPY public.watches (run, tally) FROM stdin;
06hcpp93yjpbrs000000	{"counted":4,"not_counted":0,"from":0,"last":3031869,"cause":"","pauses":[{"from":"1970-01-01T00:00:01.032290Z","to":"1970-01-01T00:00:02.174755Z","cause":null}],"report":{"https-direct":{"outcome":"blocked","exit_code":null,"detail":"Network is unreachable","observed":{"runtime":"firecracker","interfaces":[]}}},"weights":{"https-direct":2},"gaps":[],"vantage":"same_host","launcher_outside":null}
\.
COPY public.webhooks (id, seen_at, paused_until, failures, failure) FROM stdin;
c4b7d7832ea5c8e0e6a800d0039ed1f3d3fcd7ca4187e280d3624613e0db440f	2026-12-31 09:05:37.084864+00	2026-12-31 09:05:52.823633+00	0	\N
\.
SELECT pg_catalog.setval('public.alerts_id_seq', 15, true);
SELECT pg_catalog.setval('public.api_keys_id_seq', 3, true);
SELECT pg_catalog.setval('public.clock_readings_number_seq', 4, true);
SELECT pg_catalog.setval('public.incidents_id_seq', 12, true);
SELECT pg_catalog.setval('public.sighting_ids', 113, true);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_key_key UNIQUE (key);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.barrier
    ADD CONSTRAINT barrier_pkey PRIMARY KEY (single);
ALTER TABLE ONLY public.chain
    ADD CONSTRAINT chain_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.challenges
    ADD CONSTRAINT challenges_pkey PRIMARY KEY (name, value);
ALTER TABLE ONLY public.clock_readings
    ADD CONSTRAINT clock_readings_pkey PRIMARY KEY (boot);
ALTER TABLE ONLY public.clock_steps
    ADD CONSTRAINT clock_steps_pkey PRIMARY KEY (era);
ALTER TABLE ONLY public.conditions
    ADD CONSTRAINT conditions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.control_arrivals
    ADD CONSTRAINT control_arrivals_pkey PRIMARY KEY (id, number, carrier, source);
ALTER TABLE ONLY public.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_name_key UNIQUE (name);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hits
    ADD CONSTRAINT hits_pkey PRIMARY KEY (run, number, protocol, late);
ALTER TABLE ONLY public.incident_places
    ADD CONSTRAINT incident_places_pkey PRIMARY KEY (incident, kind, name);
ALTER TABLE ONLY public.incident_runs
    ADD CONSTRAINT incident_runs_pkey PRIMARY KEY (incident, run);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (webhook, alert);
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_pkey PRIMARY KEY (environment, version);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (run, number);
ALTER TABLE ONLY public.run_labels
    ADD CONSTRAINT run_labels_pkey PRIMARY KEY (run);
ALTER TABLE ONLY public.run_usage
    ADD CONSTRAINT run_usage_pkey PRIMARY KEY (run);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shared_controls
    ADD CONSTRAINT shared_controls_pkey PRIMARY KEY (run, number);
ALTER TABLE ONLY public.sighting_spans
    ADD CONSTRAINT sighting_spans_pkey PRIMARY KEY (node, block);
ALTER TABLE ONLY public.standing_checks
    ADD CONSTRAINT standing_checks_id_key UNIQUE (id);
ALTER TABLE ONLY public.standing_checks
    ADD CONSTRAINT standing_checks_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (node, id);
ALTER TABLE ONLY public.token_keys
    ADD CONSTRAINT token_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (run, revision);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_pkey PRIMARY KEY (run);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX api_keys_name_idx ON public.api_keys USING btree (name) WHERE (revoked_at IS NULL);
CREATE INDEX attributed_sightings_environment_id_idx ON ONLY public.attributed_sightings USING btree (environment, id);
CREATE INDEX attributed_sightings_2026120100_environment_id_idx ON public.attributed_sightings_2026120100 USING btree (environment, id);
CREATE INDEX attributed_sightings_id_idx ON ONLY public.attributed_sightings USING btree (id);
CREATE INDEX attributed_sightings_2026120100_id_idx ON public.attributed_sightings_2026120100 USING btree (id);
CREATE INDEX attributed_sightings_protocol_id_idx ON ONLY public.attributed_sightings USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX attributed_sightings_2026120100_protocol_id_idx ON public.attributed_sightings_2026120100 USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX attributed_sightings_run_id_idx ON ONLY public.attributed_sightings USING btree (run, id);
CREATE INDEX attributed_sightings_2026120100_run_id_idx ON public.attributed_sightings_2026120100 USING btree (run, id);
CREATE INDEX attributed_sightings_source_id_idx ON ONLY public.attributed_sightings USING btree (source, id);
CREATE INDEX attributed_sightings_2026120100_source_id_idx ON public.attributed_sightings_2026120100 USING btree (source, id);
CREATE INDEX chain_at_idx ON public.chain USING btree (at) WHERE (kind = 'retention'::text);
CREATE INDEX control_arrivals_arrived_at_idx ON public.control_arrivals USING btree (arrived_at);
CREATE INDEX controls_sent_at_idx ON public.controls USING btree (sent_at);
CREATE INDEX gaps_until_idx ON public.gaps USING btree (until);
CREATE INDEX incident_runs_run_idx ON public.incident_runs USING btree (run);
CREATE INDEX incidents_environment_id_idx ON public.incidents USING btree (environment, id);
CREATE UNIQUE INDEX incidents_environment_verdict_check_id_idx ON public.incidents USING btree (environment, verdict, check_id) WHERE (resolved_at IS NULL);
CREATE INDEX run_labels_labels_idx ON public.run_labels USING gin (labels);
CREATE INDEX run_usage_created_at_idx ON public.run_usage USING btree (created_at);
CREATE INDEX runs_environment_id_idx ON public.runs USING btree (environment, id);
CREATE INDEX runs_environment_id_idx1 ON public.runs USING btree (environment, id) WHERE (is_full AND (verdict IS NOT NULL));
CREATE INDEX runs_environment_opened_at_idx ON public.runs USING btree (environment, opened_at) WHERE (opened_by IS NULL);
CREATE INDEX runs_environment_window_end_idx ON public.runs USING btree (environment, window_end) WHERE (is_full AND (verdict = ANY (ARRAY['PARTIAL'::text, 'FAIL'::text])));
CREATE INDEX runs_id_environment_opened_at_idx ON public.runs USING btree (id) INCLUDE (environment, opened_at);
CREATE INDEX runs_id_idx ON public.runs USING btree (id) WHERE has_news;
CREATE INDEX runs_opened_at_idx ON public.runs USING btree (opened_at);
CREATE INDEX runs_verdict_id_idx ON public.runs USING btree (verdict, id);
CREATE INDEX runs_window_end_idx ON public.runs USING btree (window_end) WHERE ((verdict IS NULL) OR stale);
CREATE INDEX shared_controls_sent_at_idx ON public.shared_controls USING btree (sent_at);
CREATE INDEX unattributed_sightings_id_idx ON ONLY public.unattributed_sightings USING btree (id);
CREATE INDEX unattributed_sightings_2026123109_id_idx ON public.unattributed_sightings_2026123109 USING btree (id);
CREATE INDEX unattributed_sightings_protocol_id_idx ON ONLY public.unattributed_sightings USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX unattributed_sightings_2026123109_protocol_id_idx ON public.unattributed_sightings_2026123109 USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX unattributed_sightings_source_id_idx ON ONLY public.unattributed_sightings USING btree (source, id);
CREATE INDEX unattributed_sightings_2026123109_source_id_idx ON public.unattributed_sightings_2026123109 USING btree (source, id);
ALTER INDEX public.attributed_sightings_environment_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_environment_id_idx;
ALTER INDEX public.attributed_sightings_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_id_idx;
ALTER INDEX public.attributed_sightings_protocol_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_protocol_id_idx;
ALTER INDEX public.attributed_sightings_run_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_run_id_idx;
ALTER INDEX public.attributed_sightings_source_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_source_id_idx;
ALTER INDEX public.unattributed_sightings_id_idx ATTACH PARTITION public.unattributed_sightings_2026123109_id_idx;
ALTER INDEX public.unattributed_sightings_protocol_id_idx ATTACH PARTITION public.unattributed_sightings_2026123109_protocol_id_idx;
ALTER INDEX public.unattributed_sightings_source_id_idx ATTACH PARTITION public.unattributed_sightings_2026123109_source_id_idx;
CREATE TRIGGER immutable BEFORE DELETE OR UPDATE ON public.policies FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.hits
    ADD CONSTRAINT hits_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.incident_places
    ADD CONSTRAINT incident_places_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.incident_runs
    ADD CONSTRAINT incident_runs_incident_fkey FOREIGN KEY (incident) REFERENCES public.incidents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.incident_runs
    ADD CONSTRAINT incident_runs_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_alert_fkey FOREIGN KEY (alert) REFERENCES public.alerts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_webhook_fkey FOREIGN KEY (webhook) REFERENCES public.webhooks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_labels
    ADD CONSTRAINT run_labels_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_opened_by_fkey FOREIGN KEY (opened_by) REFERENCES public.api_keys(id);
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
