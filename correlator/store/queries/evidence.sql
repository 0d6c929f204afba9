-- In each of these $1 is an environment, and its period is from $2 to $3.

-- name: period_start
SELECT json_build_object(
    'now', to_micros(now()),
    'first_policy', coalesce((SELECT max(version) FROM policies
                              WHERE environment = $1 AND created_at <= from_micros($2)), 1));

-- name: period_run_count
-- With $4, of those up to that id.
SELECT count(*) FROM runs
WHERE environment = $1 AND opened_at BETWEEN from_micros($2) AND from_micros($3)
  AND ($4::text IS NULL OR id <= $4);

-- name: period_runs
SELECT to_json(ARRAY(
    SELECT id FROM runs
    WHERE environment = $1 AND opened_at BETWEEN from_micros($2) AND from_micros($3) AND id > $4
    ORDER BY id LIMIT $5));

-- name: period_policy
-- Version $2, if it was set by $3 or is at most $4.
SELECT json_build_object(
    'environment', environment, 'version', version, 'sha256', sha256,
    'created_at', rfc3339(created_at),
    'replaced_at', (SELECT rfc3339(created_at) FROM policies
                    WHERE environment = $1 AND version = $2 + 1),
    'signer', signer, 'serial', serial,
    'signature', translate(encode(signature, 'base64'), E'\n', ''), 'bytes', encode(bytes, 'hex'))
FROM policies
WHERE environment = $1 AND version = $2 AND (created_at <= from_micros($3) OR version <= $4);

-- name: period_incident
-- The next after $4 that was open in the period, or that one of the period's runs is in.
SELECT incident_document(incidents, 10000) FROM incidents WHERE id = (
    SELECT id FROM incidents
    WHERE environment = $1 AND id > $4
      AND (first_seen <= from_micros($3) AND coalesce(resolved_at >= from_micros($2), true)
           OR EXISTS (SELECT FROM incident_runs JOIN runs ON runs.id = run
                      WHERE incident = incidents.id
                        AND opened_at BETWEEN from_micros($2) AND from_micros($3)))
    ORDER BY id LIMIT 1);

-- name: period_verdicts_since
-- The runs that have had a verdict since $4: their number, and the first hundred.
WITH decided AS (
    SELECT id, verdict, runs.revision FROM runs
    JOIN verdicts ON verdicts.run = id AND verdicts.revision = runs.revision
    WHERE environment = $1 AND opened_at BETWEEN from_micros($2) AND from_micros($3)
      AND decided_at >= from_micros($4))
SELECT json_build_object('count', (SELECT count(*) FROM decided), 'runs', ARRAY(
    SELECT json_build_object('run', id, 'verdict', verdict, 'revision', revision)
    FROM decided ORDER BY id LIMIT 100));

-- name: period_excused_sightings
-- By check, those of standing tokens that opened no run. They keep the token's id, whose time is zero.
SELECT coalesce(json_object_agg(check_id, count), '{}') FROM (
    SELECT check_id, count(*) FROM attributed_sightings
    WHERE run < '000000001' AND environment = $1 AND time BETWEEN from_micros($2) AND from_micros($3)
    GROUP BY check_id ORDER BY check_id LIMIT 1000) excused;
