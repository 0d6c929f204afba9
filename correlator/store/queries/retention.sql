-- name: lock_retention
SELECT to_json(pg_try_advisory_xact_lock(7002));

-- name: retention_horizon
-- Attributed sightings that were stored before `at` have had their time.
SELECT json_build_object('at', to_micros(at), 'due', EXISTS (
    SELECT FROM (SELECT stored_at FROM attributed_sightings ORDER BY id LIMIT 1) oldest
    WHERE stored_at < at))
FROM (SELECT now() - $1::bigint * interval '1 microsecond' AS at) horizon;

-- name: drop_old_sightings
SELECT NULL FROM drop_old_sightings($1::bigint * interval '1 microsecond', $2, from_micros($3));

-- name: delete_old_rows
-- A partition outlives its oldest rows, so those are deleted one by one, a batch at a time.
WITH bounds AS (
    SELECT from_micros($1) AS attributed,
           least(now(), (SELECT min(opened_at) FROM runs WHERE verdict IS NULL))
               - $2::bigint * interval '1 microsecond' - interval '5 minutes' AS controls),
old_sightings AS (
    DELETE FROM attributed_sightings WHERE $3 AND id IN (
        SELECT id FROM (SELECT id, stored_at FROM attributed_sightings ORDER BY id LIMIT 10000) oldest
        WHERE stored_at < (SELECT attributed FROM bounds))),
old_usage AS (DELETE FROM run_usage WHERE created_at < (SELECT attributed FROM bounds)),
old_webhooks AS (DELETE FROM webhooks WHERE seen_at < now() - interval '7 days'),
old_arrivals AS (DELETE FROM control_arrivals WHERE arrived_at < (SELECT controls FROM bounds)),
old_shared AS (DELETE FROM shared_controls WHERE sent_at < (SELECT controls FROM bounds)),
old_gaps AS (
    DELETE FROM gaps WHERE until < (SELECT least(attributed, controls) FROM bounds))
DELETE FROM controls WHERE sent_at < (SELECT controls FROM bounds);
