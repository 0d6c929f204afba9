-- name: take_sighting_ids (prepared)
-- $1 ids, for the node $2's records with times from $3 to $4.
WITH taken AS MATERIALIZED (
    SELECT take_sighting_ids($1) AS id
    FROM open_partition('attributed_sightings', 'month') a,
         open_partition('unattributed_sightings', 'hour') u),
spanned AS (
    INSERT INTO sighting_spans AS span
    SELECT $2, id / 20000, id, id + $1 - 1, from_micros($3), from_micros($4) FROM taken
    ON CONFLICT (node, block) DO UPDATE
    SET last_id = excluded.last_id, earliest = least(span.earliest, excluded.earliest),
        latest = greatest(span.latest, excluded.latest))
SELECT json_build_object('id', id, 'stored_at', to_micros(now())) FROM taken;

-- name: token_owners (prepared)
SELECT json_build_object(
    'environments', (SELECT coalesce(json_object_agg(id, json_build_object(
                         'name', name, 'standing', standing)), '{}')
                     FROM environments
                     WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)::bigint))),
    'runs', (SELECT coalesce(json_object_agg(id, json_build_object(
                 'check_ids', CASE WHEN is_text_map(check_ids) THEN check_ids ELSE '{}' END,
                 'window_end', finite_micros(window_end) + (
                     SELECT coalesce(sum(step), 0) FROM clock_steps WHERE era > barrier))), '{}')
             FROM runs WHERE id = ANY (ARRAY(SELECT json_array_elements_text($2)))));

-- name: lock_environment
SELECT NULL FROM environments WHERE name = $1 FOR NO KEY UPDATE;

-- name: lock_runs
-- In one order, so that two ingests cannot deadlock.
SELECT count(*) FROM (
    SELECT FROM runs WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)))
    ORDER BY id FOR NO KEY UPDATE) locked;

-- name: add_hits
WITH added AS (
    INSERT INTO hits
    SELECT run, number, protocol, late, count, from_micros(time), source, boxes,
           port_ranges(ports), marks, box_sightings
    FROM json_to_recordset($1) AS hit (
        run text, number integer, protocol text, late boolean, count bigint, time bigint, source text,
        boxes text[], ports json, marks text[], box_sightings jsonb)
    ON CONFLICT (run, number, protocol, late) DO UPDATE SET count = hits.count + excluded.count,
        ports = hits.ports + excluded.ports,
        marks = (hits.marks || ARRAY(SELECT unnest(excluded.marks) EXCEPT SELECT unnest(hits.marks)))[:64]
    RETURNING run, xmax = 0 OR NOT isempty(ports) AS is_new)
UPDATE runs SET stale = stale OR is_new, has_news = true
FROM (SELECT run, bool_or(is_new) AS is_new FROM added GROUP BY run) hit
WHERE id = run AND id = ANY (ARRAY(SELECT run FROM added)) AND is_new;

-- name: lock_usage
-- In one order, so that two ingests cannot deadlock. A token with no run has a new quota each day.
WITH locked AS (
    INSERT INTO run_usage AS used
    SELECT usage_key(run), 0, 0, '[]' FROM json_array_elements_text($1) run ORDER BY 1
    ON CONFLICT (run) DO UPDATE SET bytes = used.bytes RETURNING *)
SELECT json_object_agg(split_part(run, ' ', 1), locked) FROM locked;

-- name: save_usage
UPDATE run_usage
SET bytes = (value ->> 'bytes')::bigint, left_out = (value ->> 'left_out')::bigint,
    -- A long value that has not changed is then not written again.
    firsts = CASE WHEN firsts = value -> 'firsts' THEN firsts ELSE value -> 'firsts' END
FROM jsonb_each($1) WHERE run = usage_key(key);

-- name: see_controls (prepared)
-- $1 has the source of each, by its id.
UPDATE controls SET seen = true, source = $1::json ->> id
WHERE id = ANY (ARRAY(SELECT json_object_keys($1)));
