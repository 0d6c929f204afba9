-- name: coverage_rows
-- Those that `coverage_facts` gives a run that opens now. $1 is the hold-down.
WITH bounds AS (SELECT now() - $1::bigint * interval '1 microsecond' - interval '2 minutes' AS since)
SELECT json_build_object(
    'streams', ARRAY(
        SELECT json_build_object('node', node, 'document', whole_state(streams)) FROM streams
        WHERE running OR heard_at >= since
           OR (node, heard_at) IN (SELECT node, max(heard_at) FROM streams
                                   WHERE NOT running AND heard_at < since GROUP BY node)),
    'gaps', ARRAY(SELECT json_build_object('node', node, 'document', gap) FROM gaps WHERE until >= since))
FROM bounds;

-- name: repair_stream
-- Its cursors start again, so the node's next shipment shows that records are missing.
UPDATE streams
SET endpoints = (SELECT announcement -> 'endpoints' FROM nodes WHERE name = $1),
    state = jsonb_build_object(
        'id', id, 'node', node, 'running', running, 'last_index', '[0, 0]'::jsonb,
        'up_from', to_micros(heard_at), 'heard_at', to_micros(heard_at),
        'arrival_floor', to_micros(heard_at))
WHERE node = $1 AND whole_state(streams) = $2::jsonb;

-- name: repair_gap
-- Only its end is known, so it affects every run that was open in the day before that.
UPDATE gaps
SET gap = jsonb_build_object(
    'kind', 'loss', 'node', node, 'cause', 'the record of a gap is damaged',
    'from', to_micros(until - interval '1 day'), 'to', to_micros(until),
    'endpoints', (SELECT announcement -> 'endpoints' FROM nodes WHERE name = $1))
WHERE node = $1 AND gap = $2::jsonb;
