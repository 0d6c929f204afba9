-- name: lock_retention
SELECT to_json(pg_try_advisory_xact_lock(7002));

-- name: retention_horizon
-- Attributed sightings that were stored before `at` have expired.
SELECT json_build_object('at', to_micros(at), 'due', EXISTS (
    SELECT FROM (SELECT stored_at FROM attributed_sightings ORDER BY id LIMIT 1) oldest
    WHERE stored_at < at))
FROM (SELECT now() - $1::bigint * interval '1 microsecond' AS at) horizon;

-- name: drop_old_sightings
SELECT NULL FROM drop_old_sightings($1::bigint * interval '1 microsecond', $2, from_micros($3));

-- name: delete_old_rows
-- A partition is kept longer than its oldest rows, so those are deleted one by one, a batch at a time.
-- A watch needs only the controls since its oldest round that waits, and its launcher's.
WITH unjudged AS (
    SELECT id, CASE WHEN run IS NULL THEN opened_at ELSE least(window_end, (
                   SELECT from_micros(to_micros(opened_at) + min(began)) FROM rounds WHERE run = id))
               END AS needs_from
    FROM runs LEFT JOIN watches ON run = id WHERE verdict IS NULL),
bounds AS (
    SELECT from_micros($1) AS attributed,
           least(now(), (SELECT min(needs_from) FROM unjudged))
               - $2::bigint * interval '1 microsecond' - interval '5 minutes' AS controls),
old_sightings AS (
    DELETE FROM attributed_sightings WHERE $3 AND id IN (
        SELECT id FROM (SELECT id, stored_at FROM attributed_sightings ORDER BY id LIMIT 10000) oldest
        WHERE stored_at < (SELECT attributed FROM bounds))),
old_usage AS (DELETE FROM run_usage WHERE created_at < (SELECT attributed FROM bounds)),
old_webhooks AS (DELETE FROM webhooks WHERE seen_at < now() - interval '7 days'),
old_arrivals AS (
    DELETE FROM control_arrivals WHERE arrived_at < (SELECT controls FROM bounds)
       AND id NOT IN (SELECT id FROM unjudged)
       AND id NOT IN (SELECT id FROM shared_controls WHERE run IN (SELECT id FROM unjudged))),
old_shared AS (
    DELETE FROM shared_controls WHERE sent_at < (SELECT controls FROM bounds)
       AND run NOT IN (SELECT id FROM unjudged)),
old_gaps AS (
    DELETE FROM gaps WHERE until < (SELECT least(attributed, controls) FROM bounds))
DELETE FROM controls WHERE sent_at < (SELECT controls FROM bounds);
