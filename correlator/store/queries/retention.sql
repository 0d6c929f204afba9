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

-- name: thin_controls
-- Looks at the newest $2 of the old controls, and returns how many it deleted. $1 is the longest time
-- between two seen controls that leaves no gap. A series keeps its first and its last control from each
-- source. A failed control may yet be seen, until every node has shipped its time.
WITH old AS (
    SELECT id, sent_at, source, through_proxy, skipped_resolver, unbroken_for, seen,
           dense_rank() OVER (ORDER BY endpoint) AS endpoint,
           -- `coverage_facts` tells an outage of the name servers from its last two minutes.
           CASE WHEN NOT seen AND endpoint ->> 'service' = 'dns' THEN to_micros(sent_at) / 30000000 END AS period,
           NOT seen AND answered IS FALSE AND sent_at < (
               SELECT coalesce(min(heard_at), now()) - interval '1 minute' FROM streams WHERE running) AS failed
    FROM (SELECT * FROM controls WHERE sent_at < now() - interval '2 minutes'
          ORDER BY sent_at DESC LIMIT $2) newest),
linked AS (
    SELECT *, CASE WHEN seen THEN lag(seen) OVER in_order AND sent_at - lag(sent_at) OVER in_order
                                  <= greatest(unbroken_for, $1::bigint) * interval '1 microsecond'
                   ELSE failed AND lag(failed) OVER in_order END IS NOT TRUE AS begins_series
    FROM old WINDOW in_order AS (PARTITION BY endpoint ORDER BY sent_at, id)),
numbered AS (
    SELECT *, count(*) FILTER (WHERE begins_series) OVER (ORDER BY endpoint, sent_at, id) AS series FROM linked),
marked AS (
    SELECT *, lag(id) OVER alike IS NULL OR lead(id) OVER alike IS NULL AS is_kept
    FROM numbered
    WINDOW alike AS (PARTITION BY series, source, through_proxy, skipped_resolver, period ORDER BY sent_at, id)),
kept AS (
    SELECT id, unbroken_for AS was,
           to_micros(sent_at) - to_micros(lag(sent_at) OVER (PARTITION BY series ORDER BY sent_at, id)) AS span
    FROM marked WHERE is_kept AND seen),
spanned AS (UPDATE controls SET unbroken_for = span FROM kept WHERE controls.id = kept.id AND span <> was),
deleted AS (DELETE FROM controls WHERE id = ANY (ARRAY(SELECT id FROM marked WHERE NOT is_kept)) RETURNING 1)
SELECT count(*) FROM deleted;
