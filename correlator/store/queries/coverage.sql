-- name: add_controls (prepared)
-- $2 identifies the sender's network namespace.
WITH added AS (
    INSERT INTO controls (id, endpoint, through_proxy, sent_at, from_own_host)
    SELECT id, endpoint, through_proxy, now(), NOT through_proxy AND EXISTS (
        SELECT FROM nodes WHERE announcement ->> 'network' = $2
           AND announcement -> 'endpoints' @> jsonb_build_array(endpoint))
    FROM json_to_recordset($1) AS control (id text, endpoint jsonb, through_proxy boolean))
SELECT json_build_object(
    'any_run_open', EXISTS (SELECT FROM runs WHERE verdict IS NULL),
    'any_missing', EXISTS (SELECT FROM controls WHERE sent_at > now() - interval '10 seconds' AND NOT seen
                           AND (endpoint ->> 'service' <> 'resolver' OR endpoint ->> 'address' = '')));

-- name: finish_controls (prepared)
-- $1 says by id whether each was answered. One that ingest has locked is being marked as seen, so
-- its answer does not matter.
UPDATE controls SET answered = ($1::jsonb -> id)::boolean
WHERE id IN (SELECT id FROM controls WHERE id = ANY (ARRAY(SELECT jsonb_object_keys($1))) AND NOT seen
             FOR UPDATE SKIP LOCKED);

-- name: coverage_facts (prepared)
-- All that affects windows which opened at or after $1, from one snapshot. $2 is the hold-down.
WITH bounds AS (
    SELECT from_micros($1) - interval '10 seconds' AS controls_since,
           from_micros($1 - $2::bigint) - interval '2 minutes' AS outages_since),
-- They stand for the controls that `thin_controls` has deleted.
unbroken AS MATERIALIZED (
    SELECT endpoint, from_micros(to_micros(sent_at) - unbroken_for) AS since, sent_at AS until
    FROM controls WHERE sent_at >= (SELECT outages_since FROM bounds) AND unbroken_for > 0),
rounds AS (
    SELECT zone, sent_at, up OR EXISTS (
        SELECT FROM unbroken WHERE sent_at BETWEEN since AND until
           AND endpoint ->> 'service' = 'dns' AND endpoint ->> 'zone' = zone) AS up
    FROM (SELECT endpoint ->> 'zone' AS zone, sent_at, bool_or(seen OR answered IS NOT false) AS up
          FROM controls
          WHERE sent_at >= (SELECT outages_since FROM bounds) AND endpoint ->> 'service' = 'dns'
          GROUP BY 1, 2) kept),
outages AS (
    SELECT zone, min(sent_at) AS since, max(sent_at) AS until
    FROM (SELECT *, count(*) FILTER (WHERE up) OVER (PARTITION BY zone ORDER BY sent_at) AS streak
          FROM rounds) numbered
    WHERE NOT up GROUP BY zone, streak),
sources AS (
    SELECT endpoint, json_build_object(
        'address', CASE WHEN from_own_host THEN '' ELSE source END,
        'from', to_micros(min(sent_at)), 'to', to_micros(max(sent_at))) AS span
    FROM controls WHERE sent_at >= (SELECT controls_since FROM bounds) AND seen
    GROUP BY endpoint, source, from_own_host),
series AS (
    SELECT endpoint, bool_and(through_proxy) AS through_proxy,
           bool_or(skipped_resolver) AS skipped_resolver,
           ARRAY(SELECT span FROM sources WHERE sources.endpoint = controls.endpoint) AS sources,
           ARRAY(SELECT json_build_object('from', to_micros(since), 'to', to_micros(until))
                 FROM unbroken WHERE unbroken.endpoint = controls.endpoint) AS unbroken,
           json_agg(json_build_object('sent', to_micros(sent_at), 'state', CASE
               WHEN seen THEN 'seen'
               WHEN answered THEN 'answered'
               -- A datagram gets no answer, so only time can tell that it was lost.
               WHEN NOT answered AND (endpoint ->> 'service' <> 'udp'
                   OR sent_at < now() - interval '2 seconds') THEN 'failed'
               WHEN sent_at < now() - interval '5 seconds' THEN 'abandoned'
               ELSE 'under_way' END) ORDER BY sent_at) AS controls
    FROM controls WHERE sent_at >= (SELECT controls_since FROM bounds) GROUP BY endpoint)
SELECT json_build_object(
    'now', to_micros(now()),
    'streams', (SELECT coalesce(json_agg(state), '[]') FROM (
        SELECT whole_state(streams) AS state FROM streams WHERE running OR heard_at >= outages_since
        UNION ALL
        (SELECT DISTINCT ON (node) whole_state(streams) FROM streams
         WHERE NOT running AND heard_at < outages_since ORDER BY node, heard_at DESC)) recent),
    'gaps', (SELECT coalesce(json_agg(gap ORDER BY until), '[]') FROM gaps
             WHERE until >= outages_since),
    'open_to_outside', ARRAY(
        SELECT endpoint FROM outside_controls
        WHERE arrived_at BETWEEN now() - interval '1 day' AND now() + interval '1 minute'),
    'series', (SELECT coalesce(json_agg(series), '[]') FROM series),
    'unreachable', (SELECT coalesce(json_agg(json_build_object(
        'zone', zone, 'from', to_micros(since), 'to', to_micros(until))), '[]') FROM outages))
FROM bounds;

-- name: endpoints_open
-- Those whose latest settled control was seen.
SELECT coalesce(json_agg(endpoint), '[]') FROM (
    SELECT DISTINCT ON (endpoint) endpoint, seen FROM controls
    WHERE sent_at > now() - interval '10 seconds' AND (seen OR NOT answered)
    ORDER BY endpoint, sent_at DESC) latest
WHERE seen;

-- name: endpoints_stopped
SELECT coalesce(json_agg(endpoint), '[]')
FROM nodes, jsonb_array_elements(announcement -> 'endpoints') endpoint
WHERE NOT EXISTS (SELECT FROM streams WHERE node = name AND running);
