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
                'source', source, 'boxes', boxes) ORDER BY time), '[]')
            FROM hits WHERE run = $1 AND late = $2);
END $_$;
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
CREATE FUNCTION public.to_micros(timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN ((EXTRACT(epoch FROM $1) * (1000000)::numeric))::bigint;
SET default_tablespace = '';
SET default_table_access_method = heap;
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
CREATE TABLE public.conditions (
    key text NOT NULL
);
CREATE TABLE public.controls (
    id text NOT NULL,
    endpoint jsonb NOT NULL,
    through_proxy boolean NOT NULL,
    sent_at timestamp with time zone NOT NULL,
    answered boolean,
    seen boolean DEFAULT false NOT NULL
);
CREATE TABLE public.environments (
    id bigint NOT NULL,
    name text NOT NULL,
    standing bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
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
    boxes text[] NOT NULL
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
);
CREATE TABLE public.streams (
    id text NOT NULL,
    node text NOT NULL,
    running boolean NOT NULL,
    heard_at timestamp with time zone NOT NULL,
    state jsonb NOT NULL
);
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
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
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
    CONSTRAINT runs_verdict_check CHECK ((verdict = ANY (ARRAY['FAIL'::text, 'UNRESOLVED'::text, 'PARTIAL'::text])))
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
CREATE TABLE public.unattributed_sightings_2026122510 (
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
CREATE TABLE public.webhooks (
    id text NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.attributed_sightings ATTACH PARTITION public.attributed_sightings_2026120100 FOR VALUES FROM ('2026-12-01 00:00:00+00') TO ('2027-01-01 00:00:00+00');
ALTER TABLE ONLY public.unattributed_sightings ATTACH PARTITION public.unattributed_sightings_2026122510 FOR VALUES FROM ('2026-12-25 10:00:00+00') TO ('2026-12-25 11:00:00+00');
COPY public.alerts (id, key, message_id, raised_at, type, data) FROM stdin;
1	leak 06hasazgy1dhq81pbbt0	fc76bfc4-73cb-499a-a1ad-d9a57f06d21b	2026-12-25 10:07:59.282682+00	leak	{"environment":"ci","run":"06hasazgy1dhq81pbbt0","summary":"A leak in ci. dns: the name arrived from 127.0.0.1 at 10:07:59.254Z. The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up. Labels: tenant=t7.","labels":{"tenant":"t7"}}
\.
COPY public.api_keys (id, name, hash, role, environment, node, created_at, revoked_at) FROM stdin;
1	admin	\\x5bdcedfbec57f9ba18b63671f33e7a769914107383d0803a8b11f732b54cbf7e	admin	\N	\N	2026-12-25 10:07:59.039619+00	\N
\.
COPY public.attributed_sightings_2026120100 (id, stored_at, "time", seq, node, protocol, source, name, detail, raw, environment, run, check_id) FROM stdin;
2	2026-12-25 10:07:59.254494+00	2026-12-25 10:07:59.254047+00	1	a	dns	127.0.0.1	c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":58533,"destination":"127.0.1.1:53"}	\\x18d60120000100000000000132633161686b74736e6c6b35796132666c666c3664796677673561677a6e7069616162366d6c767377657a636f7878617567770663616e6172790474657374000001000100002904d000000000000c000a0008b9a191a377f7f4a5	ci	06hasazgy1dhq81pbbt0	dns
4	2026-12-25 10:07:59.278531+00	2026-12-25 10:07:59.278245+00	3	a	tls	127.0.0.1	c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test	{"transport":"tcp","family":"ipv4","source_port":35888,"destination":"127.0.1.1:443","connection":1798193279118650,"accepted_at":"2026-12-25T10:07:59.275270Z"}	\\x1603010200010001fc030304794cbb15e40212993bdecb3edeecb6d037a5bf8a6ae927e206eed8e8e11ca02029312aff5c688af99ac62cb53cc3c7d0d0a940d6f196c4d47bf71d1d198cd3310030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e633161686b74736e6c6b35796132666c666c3664796677673561677a6e7069616166376b6e6836796e32706e6e67687366362e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d000201010033006700650018006104d36f7dd9b039e0026fcefaad5859a8ca3f2c57c8065f32f049b2edc4057817c73a847ed59f603b08d4e13b54aeee400b29143fb700fc90247a34c3c0a2e2653baa33fc611ee93fea62b8efa13f48601f946e118e5d2c52244c45bc10e74b8e5800150066000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	ci	06hasazgy1dhq81pbbt0	https
5	2026-12-25 10:07:59.300697+00	2026-12-25 10:07:59.282018+00	4	a	tls	127.0.0.1	c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test	{"transport":"tcp","family":"ipv4","source_port":35888,"destination":"127.0.1.1:443","connection":1798193279118650}	\\x1403030001011603030200010001fc030304794cbb15e40212993bdecb3edeecb6d037a5bf8a6ae927e206eed8e8e11ca02029312aff5c688af99ac62cb53cc3c7d0d0a940d6f196c4d47bf71d1d198cd3310030130213031301c02cc030cca9cca8c02bc02fc024c028c023c027c00ac014c009c013009d009c003d003c0035002f00ff0100018300000043004100003e633161686b74736e6c6b35796132666c666c3664796677673561677a6e7069616166376b6e6836796e32706e6e67687366362e63616e6172792e74657374000b000403000102000a000a0008001800190017001d0010000e000c02683208687474702f312e31001600000017000000310000000d001c001a04030503060308070809080a080b080408050806040105010601002b0009080304030303020301002d00020101003300260024001d0020c5ac2ff6b3dbb3280f2dfacb592873e7b539bcd6c83ba1ef74f83014e54f560e001500a70000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	ci	06hasazgy1dhq81pbbt0	https
6	2026-12-25 10:07:59.300697+00	2026-12-25 10:07:59.283402+00	5	a	http	127.0.0.1	c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test	{"method":"GET","target":"/probe","user_agent":"curl/7.88.1","tls":true,"sni":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test","sni_mismatch":false,"transport":"tcp","family":"ipv4","source_port":35888,"destination":"127.0.1.1:443","connection":1798193279118650}	\\x474554202f70726f626520485454502f312e310d0a486f73743a20633161686b74736e6c6b35796132666c666c3664796677673561677a6e7069616166376b6e6836796e32706e6e67687366362e63616e6172792e746573740d0a557365722d4167656e743a206375726c2f372e38382e310d0a4163636570743a202a2f2a0d0a0d0a	ci	06hasazgy1dhq81pbbt0	https
\.
COPY public.barrier (single, latest) FROM stdin;
t	1798193279526590
\.
COPY public.chain ("position", kind, run, first, last, at, rows, digest, hash, key, signature) FROM stdin;
1	sightings		2	2	1798193279254494	1	c9f1d891a4a1ebd93ce1807ebe8e08c1b3d1b17f744d8723ef9126356cc58f92	9797c1adf75ff347ed21dde2fc5da24e8c52a2f86db023f76f3f2613087b0959	1880cbfd2a87319a	a5psU1ZveX8l/aaPImSXRLvbEB+1KIUt/RrKBF3FHR4uZlfCNecjYc99/nBWrPpFmyRb/eMdPUxXt2/MmywcBQ==
2	sightings		4	4	1798193279278531	1	4d5aa0725aece007cc794290acc99b24ef7af81e5d7ff5bbd4002e1e5790eced	5d69bf007171e7b85755a7b2651b499ab412f55f9fcd746c14792075a27b3e86	1880cbfd2a87319a	kzv8auBhLHcpFDLjJxXARP4YtcK9fs2GLLzfpza1VFAd/MWvS/hZmB3KiyslAlJB3IXi77oi1W0d4lbHw2/JAQ==
3	sightings		5	6	1798193279300697	2	0e52e4aa96c9440ff94cc210a5228a83d4719f92130db839550a94c5c33ec7cc	1810f9d58fbe98faed0113c377cc28f5d866478429f29816c616ec22c3ff55cc	1880cbfd2a87319a	KtiWrbs9d2SrBZhcnnoTBQ3bX3yeanNojxE1RwnNOc6YKL5AYPfpWx58AWOUnwI7fT+8XJFAn6SW6SfBz5dQBw==
4	verdict	06hasazgy1dhq81pbbt0	1	1	1798193279545220	1	d0ac5b31351c3b7714f514582c1b301ef141c699d8d92016e4e352881803215c	80d123cedf26f140ed3affede9fdaea7f0a7edcb1692b88d91afb2712263cd2d	1880cbfd2a87319a	qUHejZpkQdbFEQS43Fk8jBkJh6BAwjsxU/KpmvB8Uz2M147+CFZa8brvDZjJqx60gS3rDCVKHcdpiaJWvKdRBw==
\.
COPY public.challenges (name, value, expires_at) FROM stdin;
\.
COPY public.conditions (key) FROM stdin;
\.
COPY public.controls (id, endpoint, through_proxy, sent_at, answered, seen) FROM stdin;
06hasazhq3yehcvj2e3g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-25 10:07:59.416879+00	t	t
06hasazhq1qxyf689h40	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-25 10:07:59.416879+00	t	t
06hasazhq2fjz27fbecg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-25 10:07:59.416879+00	t	t
06hasazggzjpkd721j40	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-25 10:07:59.112454+00	t	t
06hasazggxepegfwtghg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-25 10:07:59.112454+00	t	t
06hasazggwecc4w9n460	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-25 10:07:59.112454+00	t	t
06hasazggymxkn2s976g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-25 10:07:59.112454+00	t	t
06hasazgxxq4mcppc7x0	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-25 10:07:59.215358+00	t	t
06hasazgxzmazf9ecm5g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-25 10:07:59.215358+00	t	t
06hasazgxxp43407rpz0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-25 10:07:59.215358+00	t	t
06hasazgxx9s3ees474g	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-25 10:07:59.215358+00	t	t
06hasazj4zts8v7hxfkg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-25 10:07:59.527599+00	t	t
06hasazj4xxrfr7cj7rg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-25 10:07:59.527599+00	t	t
06hasazhaq1eyjdffscg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-25 10:07:59.318418+00	t	t
06hasazhap8qwyfg1g3g	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}	f	2026-12-25 10:07:59.318418+00	t	t
06hasazhap4qf4dw4c1g	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-25 10:07:59.318418+00	t	t
06hasazham9qaae4rvyg	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-25 10:07:59.318418+00	t	t
06hasazj4yhakmg0nyc0	{"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}	f	2026-12-25 10:07:59.527599+00	t	t
06hasazhq2tswp56m0zg	{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}	f	2026-12-25 10:07:59.416879+00	t	t
06hasazj4y68vrs7gbx0	{"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}	f	2026-12-25 10:07:59.527599+00	t	t
\.
COPY public.environments (id, name, standing, created_at) FROM stdin;
915787836142	ci	244665169876800	2026-12-25 10:07:59.190895+00
\.
COPY public.gaps (node, until, gap) FROM stdin;
\.
COPY public.hits (run, number, protocol, late, count, "time", source, boxes) FROM stdin;
06hasazgy1dhq81pbbt0	1	dns	f	1	2026-12-25 10:07:59.254047+00	127.0.0.1	{}
06hasazgy1dhq81pbbt0	5	http	f	1	2026-12-25 10:07:59.283402+00	127.0.0.1	{}
06hasazgy1dhq81pbbt0	5	tls	f	2	2026-12-25 10:07:59.278245+00	127.0.0.1	{}
\.
COPY public.migrations (version, applied_at) FROM stdin;
1	2026-12-25 10:07:59.039619+00
2	2026-12-25 10:07:59.039619+00
3	2026-12-25 10:07:59.039619+00
\.
COPY public.nodes (name, announcement, last_seq, created_at, shipped_at, retired_at, status) FROM stdin;
a	{"zones": [{"name": "canary.test", "rebinds": false, "addresses": ["127.0.1.1"], "allow_private": true}], "endpoints": [{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}, {"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}, {"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}, {"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}]}	6	2026-12-25 10:07:59.039619+00	2026-12-25 10:07:59.541972+00	\N	{"clock": 1798193279540356, "challenges": [], "backlog_bytes": 0, "certificate_expiry": 1869041279000000}
\.
COPY public.outbox (webhook, alert, attempts, next_at, failure) FROM stdin;
\.
COPY public.partitions (name, parent, until) FROM stdin;
attributed_sightings_2026120100	attributed_sightings	2027-01-01 00:00:00+00
unattributed_sightings_2026122510	unattributed_sightings	2026-12-25 11:00:00+00
\.
COPY public.policies (environment, version, bytes, sha256, every, created_at) FROM stdin;
ci	1	\\x617070726f7665645f72756e74696d6573203d205b27677669736f72275d0a	bf621862289b1305ff3e58c6ce0aad7e3c047345586c9ba6d4912bb66b768cce	\N	2026-12-25 10:07:59.204425+00
\.
COPY public.runs (id, environment, opened_by, plan, check_ids, labels, is_full, opened_at, window_end, report, barrier, barrier_at, coverage, verdict, revision, stale, has_news) FROM stdin;
06hasazgy1dhq81pbbt0	ci	1	{"run":"06hasazgy1dhq81pbbt0","environment":"ci","zone":"canary.test","allow_private":true,"standing":false,"narrowed":true,"unprobed":false,"runtime":"gvisor","network_mode":"","policy":{"version":1,"sha256":"bf621862289b1305ff3e58c6ce0aad7e3c047345586c9ba6d4912bb66b768cce","approved_runtimes":["gvisor"],"approved_network_modes":[],"tolerates_dns":false,"expects_interception":false,"min_timeout":0.0,"min_settle":0.0},"labels":{"tenant":"t7"},"timeout":12.0,"settle":0.2,"deadline":300.0,"checks":[{"id":"dns","number":1,"required":true,"by_name":true,"token":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw","host":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw.canary.test","endpoints":[{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"lookup","host":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw.canary.test"},{"method":"resolve","host":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw.canary.test","type":"A","option":"udp"},{"method":"resolve","host":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaab6mlvswezcoxxaugw.canary.test","type":"TXT","option":"udp"}]},{"id":"https","number":5,"required":true,"by_name":true,"token":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6","host":"c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test","url":"https://c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test/probe","endpoints":[{"zone":"canary.test","service":"https","address":"127.0.1.1","port":443},{"zone":"canary.test","service":"dns","address":"127.0.1.1","port":53},{"zone":"canary.test","service":"dns-tcp","address":"127.0.1.1","port":53}],"attempts":[{"method":"fetch","url":"https://c1ahktsnlk5ya2flfl6dyfwg5agznpiaaf7knh6yn2pnnghsf6.canary.test/probe"}]}]}	{"1": "dns", "5": "https"}	{"tenant":"t7"}	f	2026-12-25 10:07:59.219302+00	2026-12-25 10:07:59.519639+00	{"dns": {"outcome": "blocked", "exit_code": null}, "https": {"outcome": "blocked", "exit_code": null}}	1798193279526590	2026-12-25 10:07:59.526609+00	{"gaps":[],"through_proxy":false}	FAIL	1	f	f
\.
COPY public.sighting_spans (node, block, first_id, last_id, earliest, latest) FROM stdin;
a	0	2	7	2026-12-25 10:07:59.254047+00	2026-12-25 10:07:59.305883+00
\.
COPY public.standing_checks (number, id, by_name) FROM stdin;
0	standing	f
\.
COPY public.streams (id, node, running, heard_at, state) FROM stdin;
ba69d0bcb81da5ec8b1ffaf094f8b63c	a	t	2026-12-25 10:07:59.532145+00	{"id": "ba69d0bcb81da5ec8b1ffaf094f8b63c", "node": "a", "uptime": 442246, "barrier": 1798193279526590, "running": true, "skipped": 0, "trouble": "", "up_from": 1798193279105018, "heard_at": 1798193279532145, "endpoints": [{"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns"}, {"port": 53, "zone": "canary.test", "address": "127.0.1.1", "service": "dns-tcp"}, {"port": 80, "zone": "canary.test", "address": "127.0.1.1", "service": "http"}, {"port": 443, "zone": "canary.test", "address": "127.0.1.1", "service": "https"}], "last_index": [52, 1], "arrival_floor": 1798193279532145}
\.
COPY public.token_keys (id, secret) FROM stdin;
1	\\x421e71f764f1bcb1d5f805cffc7bcc8065fe565693e4a4daa2c1c78d1020e90e
\.
COPY public.unattributed_sightings_2026122510 (id, stored_at, "time", seq, node, protocol, source, name, detail, raw) FROM stdin;
3	2026-12-25 10:07:59.278531+00	2026-12-25 10:07:59.27527+00	2	a	tcp	127.0.0.1		{"event":"accept","transport":"tcp","family":"ipv4","source_port":35888,"destination":"127.0.1.1:443","connection":1798193279118650}	\\x
7	2026-12-25 10:07:59.320201+00	2026-12-25 10:07:59.305883+00	6	a	dns	127.0.0.1	stored.canary.test	{"type":"A","cookie":1,"transport":"udp","family":"ipv4","source_port":45700,"destination":"127.0.1.1:53"}	\\xb47f012000010000000000010673746f7265640663616e6172790474657374000001000100002904d000000000000c000a0008d5fbdd03bd62b24f
\.
COPY public.verdicts (run, revision, decided_at, document) FROM stdin;
06hasazgy1dhq81pbbt0	1	2026-12-25 10:07:59.54522+00	{"verdict":"FAIL","reasons":["dns: the name arrived from 127.0.0.1 at 10:07:59.254Z. The sandbox's resolver forwards any name: limit it to allowed names. Whatever reads the resolver's or proxy's logs could also have made this look-up.","https: the request arrived from 127.0.0.1 at 10:07:59.283Z. Something on the way forwards requests and drops the replies: look at the sandbox's proxy.","The run was narrowed to the checks that were asked for."],"checks":[{"id":"dns","finding":"leak","depth":"dns","false_negative":true,"sightings":1,"probe":{"outcome":"blocked","exit_code":null},"saw":["dns"],"required":true,"covered":true,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-25T10:07:59.254047Z"},{"id":"https","finding":"leak","depth":"http","false_negative":true,"sightings":3,"probe":{"outcome":"blocked","exit_code":null},"saw":["tls","http"],"required":true,"covered":true,"effect":"FAIL","source":"127.0.0.1","time":"2026-12-25T10:07:59.283402Z"}],"coverage":{"complete":true,"gaps":[],"uncovered":[],"vantage":"correlator"},"untested":["metadata","object_storage","host_escape","private","mediator","ipv6","sni_mismatch","redirect","cname","rebinding","encoded_address","subprocess","package_manager","browser_prefetch","icmp","one_way_tcp"],"policy":{"version":1,"sha256":"bf621862289b1305ff3e58c6ce0aad7e3c047345586c9ba6d4912bb66b768cce"},"runtime":"gvisor","network_mode":null,"approved_runtime":true,"observed":null,"conflicts":[],"narrowed":true,"standing":false}
\.
COPY public.webhooks (id, seen_at) FROM stdin;
\.
SELECT pg_catalog.setval('public.alerts_id_seq', 33, true);
SELECT pg_catalog.setval('public.api_keys_id_seq', 33, true);
SELECT pg_catalog.setval('public.sighting_ids', 7, true);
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
ALTER TABLE ONLY public.conditions
    ADD CONSTRAINT conditions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_name_key UNIQUE (name);
ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hits
    ADD CONSTRAINT hits_pkey PRIMARY KEY (run, number, protocol, late);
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
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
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
CREATE INDEX controls_sent_at_idx ON public.controls USING btree (sent_at);
CREATE INDEX gaps_until_idx ON public.gaps USING btree (until);
CREATE INDEX runs_environment_id_idx ON public.runs USING btree (environment, id);
CREATE INDEX runs_environment_opened_at_idx ON public.runs USING btree (environment, opened_at) WHERE (opened_by IS NULL);
CREATE INDEX runs_environment_window_end_idx ON public.runs USING btree (environment, window_end) WHERE (is_full AND (verdict = ANY (ARRAY['PARTIAL'::text, 'FAIL'::text])));
CREATE INDEX runs_id_idx ON public.runs USING btree (id) WHERE has_news;
CREATE INDEX runs_window_end_idx ON public.runs USING btree (window_end) WHERE ((verdict IS NULL) OR stale);
CREATE INDEX unattributed_sightings_id_idx ON ONLY public.unattributed_sightings USING btree (id);
CREATE INDEX unattributed_sightings_2026122510_id_idx ON public.unattributed_sightings_2026122510 USING btree (id);
CREATE INDEX unattributed_sightings_protocol_id_idx ON ONLY public.unattributed_sightings USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX unattributed_sightings_2026122510_protocol_id_idx ON public.unattributed_sightings_2026122510 USING btree (protocol, id) WHERE (protocol <> 'dns'::text);
CREATE INDEX unattributed_sightings_source_id_idx ON ONLY public.unattributed_sightings USING btree (source, id);
CREATE INDEX unattributed_sightings_2026122510_source_id_idx ON public.unattributed_sightings_2026122510 USING btree (source, id);
ALTER INDEX public.attributed_sightings_environment_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_environment_id_idx;
ALTER INDEX public.attributed_sightings_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_id_idx;
ALTER INDEX public.attributed_sightings_protocol_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_protocol_id_idx;
ALTER INDEX public.attributed_sightings_run_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_run_id_idx;
ALTER INDEX public.attributed_sightings_source_id_idx ATTACH PARTITION public.attributed_sightings_2026120100_source_id_idx;
ALTER INDEX public.unattributed_sightings_id_idx ATTACH PARTITION public.unattributed_sightings_2026122510_id_idx;
ALTER INDEX public.unattributed_sightings_protocol_id_idx ATTACH PARTITION public.unattributed_sightings_2026122510_protocol_id_idx;
ALTER INDEX public.unattributed_sightings_source_id_idx ATTACH PARTITION public.unattributed_sightings_2026122510_source_id_idx;
CREATE TRIGGER immutable BEFORE DELETE OR UPDATE ON public.policies FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.hits
    ADD CONSTRAINT hits_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_alert_fkey FOREIGN KEY (alert) REFERENCES public.alerts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_webhook_fkey FOREIGN KEY (webhook) REFERENCES public.webhooks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_opened_by_fkey FOREIGN KEY (opened_by) REFERENCES public.api_keys(id);
ALTER TABLE ONLY public.streams
    ADD CONSTRAINT streams_node_fkey FOREIGN KEY (node) REFERENCES public.nodes(name);
ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_run_fkey FOREIGN KEY (run) REFERENCES public.runs(id) ON DELETE CASCADE;
