-- name: lock_chain (prepared)
SELECT NULL FROM pg_advisory_xact_lock(7003);

-- name: chain_head (prepared)
SELECT row_to_json(chain) FROM chain ORDER BY position DESC LIMIT 1;

-- name: add_links (prepared)
INSERT INTO chain SELECT * FROM json_populate_recordset(NULL::chain, $1);

-- name: links_from
SELECT coalesce(json_agg(page ORDER BY position), '[]')
FROM (SELECT * FROM chain WHERE position >= $1 ORDER BY position LIMIT $2) page;

-- name: measure_links
-- Stored digests depend on every character of these expressions. A sighting is hashed as the fields
-- of a binary COPY, as ingest/sighting_rows.cpp does when it stores them.
SELECT coalesce(json_agg(CASE link.kind
    WHEN 'sightings' THEN (
        SELECT json_build_object(
            'rows', count(*), 'at', to_micros(min(stored_at)),
            'digest', encode(sha256(coalesce(string_agg((
                SELECT sha256(string_agg(int4send(length(field)) || field, '' ORDER BY place))
                FROM unnest(ARRAY[
                    int8send(id), timestamptz_send(stored_at), timestamptz_send(time),
                    int8send(seq), textsend(node), textsend(protocol), inet_send(source),
                    textsend(name), json_send(detail), raw, textsend(environment), textsend(s.run),
                    textsend(check_id)]) WITH ORDINALITY AS fields (field, place)
            ), '' ORDER BY id), '')), 'hex'))
        FROM attributed_sightings s WHERE id BETWEEN link.first AND link.last)
    WHEN 'verdict' THEN (
        SELECT json_build_object(
            'rows', count(*), 'at', to_micros(min(decided_at)),
            'digest', encode(sha256(convert_to(coalesce(min(concat_ws(E'\n',
                to_micros(decided_at), environment, to_micros(opened_at), to_micros(window_end),
                is_full, labels, document)), ''), 'UTF8')), 'hex'))
        FROM verdicts v JOIN runs ON runs.id = v.run
        WHERE v.run = link.run AND v.revision = link.first)
    ELSE '{}' END ORDER BY number), '[]')
FROM ROWS FROM (json_to_recordset($1) AS (kind text, run text, first bigint, last bigint))
     WITH ORDINALITY AS link (kind, run, first, last, number);

-- name: retained_from
SELECT coalesce(max(at), 0) FROM chain WHERE kind = 'retention';

-- name: unsealed_rows
-- One statement, so that rows and links are counted at one instant.
WITH retained AS (SELECT coalesce(max(at), 0) AS since FROM chain WHERE kind = 'retention')
SELECT json_build_object(
    'sightings', (SELECT count(*) FROM attributed_sightings WHERE stored_at >= from_micros(since))
        - (SELECT coalesce(sum(rows), 0) FROM chain WHERE kind = 'sightings' AND at >= since),
    'verdicts', ARRAY(
        SELECT run FROM verdicts v WHERE NOT EXISTS (
            SELECT FROM chain WHERE kind = 'verdict' AND chain.run = v.run AND first = revision)
        LIMIT 100),
    'runs', ARRAY(
        SELECT id FROM runs
        LEFT JOIN (SELECT DISTINCT ON (run) run, revision, document ->> 'verdict' AS verdict
                   FROM verdicts ORDER BY run, revision DESC) latest ON latest.run = id
        WHERE (runs.revision, runs.verdict) IS DISTINCT FROM (coalesce(latest.revision, 0), latest.verdict)
        LIMIT 100),
    'policies', ARRAY(
        SELECT environment || ' version ' || version FROM policies
        WHERE encode(sha256(bytes), 'hex') <> policies.sha256 LIMIT 100))
FROM retained;
