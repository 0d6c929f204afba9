-- name: take_changed_runs
-- The runs with new evidence or a new FAIL. A standing run waits a moment, because a resolver that
-- minimises query names sends the box's name last.
WITH taken AS (
    UPDATE runs SET has_news = false WHERE id IN (
        SELECT id FROM runs WHERE has_news
          AND (opened_by IS NOT NULL OR barrier_at < now() - interval '300 milliseconds')
        LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING id)
SELECT coalesce(json_agg(id), '[]') FROM taken;

-- name: keep_run_changed
UPDATE runs SET has_news = true WHERE id = $1;

-- name: run_activity
SELECT json_build_object(
    'plan', plan, 'report', report, 'hits', hits_of(id, false), 'late_hits', hits_of(id, true),
    'first_verdict', document -> 'verdict',
    'lasted_to', coalesce(document -> 'watch' ->> 'to', rfc3339(least(window_end, now()))),
    'first_had_leak', (document -> 'checks')::jsonb @> '[{"finding": "leak"}]')
FROM runs LEFT JOIN verdicts ON run = id AND verdicts.revision = 1 WHERE id = $1;

-- name: raise_alert
WITH raised AS (
    INSERT INTO alerts (key, type, data)
    SELECT $1, $2, $3::json WHERE NOT EXISTS (
        SELECT FROM environments WHERE name = $3::json ->> 'environment' AND archived_at IS NOT NULL)
    ON CONFLICT DO NOTHING RETURNING id),
queued AS (INSERT INTO outbox (webhook, alert) SELECT webhooks.id, raised.id FROM webhooks, raised)
SELECT id FROM raised;

-- name: lock_conditions
SELECT NULL FROM pg_advisory_xact_lock(7005);

-- name: note_webhook
INSERT INTO webhooks (id, seen_at) VALUES ($1, now())
ON CONFLICT (id) DO UPDATE SET seen_at = now() WHERE webhooks.seen_at < now() - interval '1 minute';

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

-- name: claim_delivery
-- For $2 seconds, after which another correlator may assume that it was lost. No correlator claims the
-- next within $3.
WITH ready AS (
    SELECT id, failures FROM webhooks
    WHERE id = $1 AND paused_until <= now()
      AND EXISTS (SELECT FROM outbox WHERE webhook = $1 AND next_at <= now())
    FOR NO KEY UPDATE),
claimed AS (
    UPDATE outbox
    SET attempts = attempts + 1, failure = NULL, next_at = now() + $2::integer * interval '1 second'
    WHERE (webhook, alert) = (
        SELECT webhook, alert FROM outbox WHERE webhook = (SELECT id FROM ready) AND next_at <= now()
        ORDER BY attempts, alert LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING webhook, alert),
spaced AS (
    UPDATE webhooks SET paused_until = now() + $3::bigint * interval '1 microsecond'
    WHERE id = (SELECT webhook FROM claimed))
SELECT json_build_object('number', alerts.id, 'id', 'msg_' || replace(message_id::text, '-', ''),
                         'type', type, 'timestamp', rfc3339(raised_at), 'data', data,
                         'failures', failures)
FROM ready, claimed JOIN alerts ON alerts.id = alert;

-- name: pause_webhook
-- After a post, which failed for the reason $3 unless that is empty.
UPDATE webhooks
SET paused_until = greatest(paused_until, now() + $2::bigint * interval '1 microsecond'),
    failure = nullif($3, ''), failures = CASE WHEN $3 = '' THEN 0 ELSE least(failures + 1, 100) END
WHERE id = $1;

-- name: resume_webhook
-- The webhook has accepted a test alert. It still pauses for a second, as Slack requires.
WITH resumed AS (
    UPDATE webhooks SET paused_until = now() + interval '1 second', failure = NULL, failures = 0
    WHERE id = $1 AND failures > 0 RETURNING id)
UPDATE outbox SET next_at = now() WHERE webhook = (SELECT id FROM resumed) AND failure IS NOT NULL;

-- name: finish_delivery
-- The webhook works, so what has failed is retried at once.
WITH hurried AS (
    UPDATE outbox SET next_at = now() WHERE (webhook, alert) IN (
        SELECT webhook, alert FROM outbox
        WHERE webhook = $1 AND failure IS NOT NULL AND next_at > now() FOR UPDATE SKIP LOCKED))
DELETE FROM outbox WHERE webhook = $1 AND alert = $2;

-- name: postpone_delivery
UPDATE outbox
SET failure = $3, next_at = now() + least(2 ^ least(attempts - 1, 9), 300) * interval '1 second'
WHERE webhook = $1 AND alert = $2;

-- name: list_alerts
SELECT coalesce(json_agg(json_build_object(
    'type', type, 'timestamp', rfc3339(raised_at), 'environment', data -> 'environment',
    'run', data -> 'run', 'summary', data -> 'summary',
    'pending', (SELECT count(*) FROM outbox WHERE alert = id),
    'failure', (SELECT min(coalesce(outbox.failure, webhooks.failure))
                FROM outbox JOIN webhooks ON webhooks.id = webhook WHERE alert = latest.id)) ORDER BY id DESC), '[]')
FROM (SELECT * FROM alerts ORDER BY id DESC LIMIT 100) latest;
