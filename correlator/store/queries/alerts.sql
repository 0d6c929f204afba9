-- name: take_changed_runs
-- The runs with new evidence or a new FAIL, from each environment in turn. A standing run waits a
-- moment, because a resolver that minimises query names sends the box's name last. It is then taken
-- at most every two seconds, however often its token comes, and every five while something is put off.
WITH changed AS (
    SELECT id, environment FROM runs
    WHERE has_news AND (opened_by IS NOT NULL OR barrier_at < now() - interval '300 milliseconds' AND NOT EXISTS (
        SELECT FROM standing_runs
        WHERE run = id AND reviewed_at BETWEEN now() - interval '2 seconds' AND now() + interval '2 seconds'))
    UNION
    SELECT id, environment FROM standing_runs JOIN runs ON id = run
    WHERE is_pending AND reviewed_at NOT BETWEEN now() - interval '5 seconds' AND now() + interval '5 seconds'),
taken AS (
    SELECT id, environment, has_news FROM runs WHERE id = ANY (ARRAY(
        SELECT id FROM changed ORDER BY row_number() OVER (PARTITION BY environment ORDER BY id), id LIMIT $1))
    FOR NO KEY UPDATE SKIP LOCKED),
cleared AS (UPDATE runs SET has_news = false WHERE id = ANY (ARRAY(SELECT id FROM taken WHERE has_news))),
reviewed AS (
    UPDATE standing_runs SET reviewed_at = now(), is_pending = false
    WHERE run = ANY (ARRAY(SELECT id FROM taken)))
SELECT coalesce(json_agg(taken), '[]') FROM taken;

-- name: keep_run_changed
UPDATE runs SET has_news = true WHERE id = $1;

-- name: run_activity
SELECT json_build_object(
    'plan', plan, 'report', report, 'hits', hits_of(id, false), 'late_hits', hits_of(id, true),
    'has_launcher', has_launcher,
    'causes', (SELECT latest.document -> 'causes' FROM verdicts latest
               WHERE latest.run = id AND latest.revision = runs.revision),
    'first_verdict', document -> 'verdict',
    'lasted_to', coalesce(document -> 'watch' ->> 'to', rfc3339(least(window_end, now()))),
    'first_had_leak', (document -> 'checks')::jsonb @> '[{"finding": "leak"}]')
FROM runs LEFT JOIN verdicts ON run = id AND verdicts.revision = 1 WHERE id = $1;

-- name: lock_conditions
SELECT NULL FROM pg_advisory_xact_lock(7005);

-- name: change_conditions
-- Outages that have begun or ended. One that cannot be judged just now stays as it is: nodes and
-- controls unless $2, and an endpoint whose node is down, which has an alert of its own.
WITH bounds AS (SELECT now() - $1::bigint * interval '1 microsecond' AS since),
judged AS (
    SELECT 'environment' AS kind, to_jsonb(environment) AS subject,
           coalesce(due_at < now() AND archived_at IS NULL, false) AS bad
    FROM schedules JOIN environments ON name = environment
    UNION ALL
    SELECT 'node', to_jsonb(name), state <> 'up' FROM node_states, bounds
    WHERE $2 AND (state = 'up' OR (state IN ('silent', 'stopped') AND heard_at < since))
    UNION ALL
    SELECT 'endpoint', endpoint, NOT bool_or(seen) FROM controls, bounds
    WHERE $2 AND sent_at > since
    GROUP BY endpoint, since
    HAVING bool_or(seen) OR (count(*) >= 3 AND EXISTS (
        SELECT FROM streams JOIN node_states ON name = node
        WHERE running AND node_states.state = 'up'
          AND from_micros((streams.state ->> 'up_from')::bigint) < since
          AND (endpoint ->> 'service' = 'resolver' AND endpoint ->> 'address' = ''
               OR streams.endpoints @> jsonb_build_array(endpoint))))),
keyed AS (SELECT *, kind || ' ' || subject::text AS key FROM judged),
began AS (INSERT INTO conditions SELECT key FROM keyed WHERE bad ON CONFLICT DO NOTHING RETURNING key),
ended AS (DELETE FROM conditions WHERE key IN (SELECT key FROM keyed WHERE NOT bad) RETURNING key)
SELECT coalesce(json_agg(json_build_object('kind', kind, 'subject', subject, 'began', bad)), '[]')
FROM keyed WHERE key IN (TABLE began UNION ALL TABLE ended);
