-- name: open_run (prepared)
WITH labelled AS (
    INSERT INTO run_labels
    SELECT $1::text, list, lower(array_to_string(list, E'\n') COLLATE "C")
    FROM label_list($4::json -> 'labels') list WHERE list <> '{}')
INSERT INTO runs (id, environment, opened_by, plan, check_ids, opened_at, window_end, is_full, labels,
                  fails_fast, json_bytes)
SELECT $1, $2, $3, $4, $5, opened, opened + $6::bigint * interval '1 microsecond', $8,
       $4::json -> 'labels', $9, octet_length($4::json::text)
FROM coalesce(from_micros($7), now()) opened;

-- name: count_open_runs (prepared)
SELECT count(*) FROM runs WHERE opened_by = $1 AND environment = $2 AND verdict IS NULL;

-- name: last_run (prepared)
SELECT json_build_object('now', to_micros(now()), 'id', coalesce(max(id), '')) FROM runs;

-- name: find_run (prepared)
SELECT json_build_object('opened_by', opened_by) FROM runs WHERE id = $1;

-- name: run_plan
SELECT plan FROM runs WHERE id = $1;

-- name: is_watch (prepared)
SELECT to_json(EXISTS (SELECT FROM watches WHERE run = $1));

-- name: take_report (prepared)
-- With $3 nothing is in flight, so the run may skip settling. A launcher has waited for its own
-- controls by then, but the correlator's controls need a moment. $4 is JSON: the seconds of
-- settling that are left, or null.
UPDATE runs
SET report = $2, stale = stale OR fails_fast, json_bytes = json_bytes + octet_length($2::jsonb::text),
    (skipped_settling, window_end) = (
    SELECT skips, CASE WHEN cut_short THEN window_end
                       WHEN NOT skips THEN now() + seconds * interval '1 second'
                       WHEN has_launcher THEN now()
                       ELSE greatest(now(), opened_at + interval '0.25 seconds') END
    FROM json_to_record(plan) AS planned (settle float, may_skip_settling boolean),
         coalesce($3 AND may_skip_settling AND NOT cut_short, false) skips,
         LATERAL (SELECT coalesce(CASE WHEN may_skip_settling THEN nullif($4, 'null')::float END, settle)
                  AS seconds) remaining)
WHERE id = $1 AND report IS NULL AND barrier IS NULL AND cancelled_by IS NULL AND now() < window_end
RETURNING 1;

-- name: stored_report
SELECT report FROM runs WHERE id = $1;

-- name: show_run (prepared)
-- A RunState, with the members of its verdict's document among its own.
SELECT left(json_build_object('run', id, 'environment', environment)::text, -1) || ',' ||
    coalesce(substr(left(document::text, -1), 2), '"verdict":null') || ',' ||
    substr(json_build_object(
        'revision', runs.revision, 'opened_at', rfc3339(opened_at), 'window_end', rfc3339(window_end),
        'decided_at', rfc3339(decided_at),
        'labels', CASE WHEN is_text_map(labels::jsonb) THEN labels ELSE '{}' END,
        'revisions', (SELECT coalesce(json_agg(json_build_object(
                          'revision', revision, 'verdict', part.verdict,
                          'decided_at', rfc3339(decided_at), 'reasons', reasons) ORDER BY revision), '[]')
                      FROM verdicts, json_to_record(document) AS part (verdict text, reasons json)
                      WHERE run = id),
        'late', (SELECT coalesce(json_agg(json_build_object(
                     'check', check_ids ->> (number & 32767)::text, 'protocol', protocol,
                     'sightings', count, 'time', rfc3339(time), 'source', source) ORDER BY time), '[]')
                 FROM hits WHERE run = id AND late))::text, 2)
FROM runs LEFT JOIN verdicts ON verdicts.run = id AND verdicts.revision = runs.revision
WHERE id = $1;

-- name: cancel_run
WITH cancelled AS (
    UPDATE runs
    SET cancelled_by = coalesce(cancelled_by, $2), window_end = least(window_end, now()),
        ending = coalesce(ending, 'launcher'), ended_after = coalesce(ended_after, micros_since(opened_at))
    WHERE id = $1 AND verdict IS NULL AND opened_by IS NOT NULL RETURNING id),
dropped AS (DELETE FROM rounds WHERE run = (TABLE cancelled))
SELECT to_json(EXISTS (TABLE cancelled));

-- name: is_cancelled
SELECT to_json(cancelled_by IS NOT NULL) FROM runs WHERE id = $1;

-- name: decided_among (prepared)
-- With those of the keys $2 that are not revoked.
SELECT json_build_object(
    'runs', ARRAY(SELECT id FROM runs
                  WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1))) AND verdict IS NOT NULL),
    'keys', ARRAY(SELECT id FROM api_keys WHERE revoked_at IS NULL
                    AND id = ANY (ARRAY(SELECT json_array_elements_text($2)::bigint))));

-- name: leak_records
-- The first few sightings of each check at each depth: a flood of one token must not fill a file.
SELECT coalesce(json_agg(json_build_object(
    'check', check_id, 'node', node, 'seq', seq, 'time', rfc3339(time), 'protocol', protocol,
    'source', host(source), 'destination', detail ->> 'destination',
    'raw', translate(encode(raw_of(id, raw, true), 'base64'), E'\n', '')) ORDER BY id), '[]')
FROM (SELECT *, row_number() OVER (PARTITION BY check_id, protocol ORDER BY id) AS place
      FROM attributed_sightings WHERE run = $1 AND $2::jsonb ? check_id) numbered
WHERE place <= 5;
