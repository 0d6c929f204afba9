-- name: raise_alert
-- For the webhook $4, or if that is null for all. Locking them passes over one that is being deleted.
WITH raised AS (
    INSERT INTO alerts (key, type, data)
    SELECT $1, $2, $3::json WHERE NOT EXISTS (
        SELECT FROM environments WHERE name = $3::json ->> 'environment' AND archived_at IS NOT NULL)
    ON CONFLICT DO NOTHING RETURNING id),
queued AS (
    INSERT INTO outbox (webhook, alert)
    SELECT webhooks.id, raised.id FROM webhooks, raised WHERE $4::text IS NULL OR webhooks.id = $4
    FOR KEY SHARE OF webhooks)
SELECT id FROM raised;

-- name: note_webhook
INSERT INTO webhooks (id, seen_at)
SELECT $1, now() WHERE NOT EXISTS (
    SELECT FROM webhooks WHERE id = $1 AND seen_at >= now() - interval '1 minute')
ON CONFLICT (id) DO UPDATE SET seen_at = now();

-- name: lock_webhook (prepared)
-- Null, and no lock, if nothing waits for it and not $2. The outbox grows and shrinks faster than its
-- statistics, so the rest of the transaction is told to go by indexes.
SELECT to_json(true) FROM webhooks, set_config('enable_seqscan', 'off', true) no_seqscan,
    set_config('enable_bitmapscan', 'off', true) no_bitmapscan, set_config('enable_sort', 'off', true) no_sort
WHERE id = $1 AND ($2::boolean OR (SELECT alert FROM outbox WHERE webhook = $1 ORDER BY alert DESC LIMIT 1) > 0)
FOR NO KEY UPDATE OF webhooks;

-- name: admit_alerts (prepared)
-- Puts the alerts that have been raised since the last time in line.
WITH admitted AS (
    UPDATE outbox SET is_next = alert = first_waiting(webhook, subject)
    WHERE webhook = $1 AND is_next IS NULL RETURNING subject, about_run, alert)
UPDATE webhooks SET new_subject = (SELECT subject FROM admitted ORDER BY about_run DESC, alert DESC LIMIT 1)
WHERE id = $1 AND failures > 0 AND EXISTS (TABLE admitted);

-- name: claim_delivery (prepared)
-- For $2 seconds, after which another correlator may assume that it was lost. No correlator claims the
-- next within $3.
--
-- Of every four posts, two are about runs, one is about something else, and one has waited longest.
-- The first two kinds go oldest first while up to five alerts wait, and newest first in a backlog.
WITH due AS NOT MATERIALIZED (SELECT * FROM outbox WHERE webhook = $1 AND is_next AND next_at <= now()),
sixth AS (SELECT alert FROM outbox WHERE webhook = $1 ORDER BY alert DESC OFFSET 5 LIMIT 1),
of_runs AS (SELECT alert FROM due WHERE about_run ORDER BY alert DESC LIMIT 5),
of_others AS (SELECT alert FROM due WHERE NOT about_run ORDER BY alert DESC LIMIT 5),
oldest AS (SELECT alert FROM due ORDER BY next_at, alert LIMIT 1),
chosen AS (
    SELECT coalesce(
        CASE WHEN new_subject IS NOT NULL AND paused_until - head_start <= now() THEN (
            SELECT alert FROM outbox WHERE webhook = $1 AND alert = first_waiting($1, new_subject)
              AND (failure IS NOT NULL OR next_at <= now())) END,
        CASE WHEN paused_until <= now() THEN coalesce(
            CASE posts % 4
            WHEN 1 THEN (SELECT CASE WHEN EXISTS (TABLE sixth) THEN max(alert) ELSE min(alert) END FROM of_others)
            WHEN 3 THEN (TABLE oldest) END,
            (SELECT CASE WHEN EXISTS (TABLE sixth) THEN max(alert) ELSE min(alert) END FROM of_runs),
            (TABLE oldest)) END)
    FROM webhooks WHERE id = $1),
claimed AS (
    UPDATE outbox
    SET attempts = attempts + 1, failure = NULL, next_at = now() + $2::integer * interval '1 second'
    WHERE webhook = $1 AND alert = (TABLE chosen) RETURNING alert),
spaced AS (
    UPDATE webhooks
    SET paused_until = now() + $3::bigint * interval '1 microsecond', head_start = '0', new_subject = NULL,
        posts = posts + 1
    WHERE id = $1 AND EXISTS (TABLE claimed) RETURNING failures)
SELECT json_build_object('number', id, 'id', 'msg_' || replace(message_id::text, '-', ''), 'type', type,
                         'timestamp', rfc3339(raised_at), 'data', data::text, 'failures', (TABLE spaced))
FROM alerts WHERE id = (TABLE claimed);

-- name: note_post (prepared)
-- After a post, which failed for the reason $4 unless that is empty. The webhook then pauses for $2,
-- and for a new alert only for $3. When an outage ends, what failed in it is due at once.
WITH hurried AS (
    UPDATE outbox SET next_at = now()
    WHERE $4 = '' AND (SELECT failures FROM webhooks WHERE id = $1) >= 3
      AND webhook = $1 AND is_next AND next_at > now() AND failure IS NOT NULL AND refusals = 0)
UPDATE webhooks
SET paused_until = greatest(paused_until, now() + $2::bigint * interval '1 microsecond'),
    head_start = ($2::bigint - $3::bigint) * interval '1 microsecond', failure = nullif($4, ''),
    failures = CASE WHEN $4 = '' THEN 0 ELSE least(failures + 1, 100) END,
    accepted = accepted + ($4 = '')::integer
WHERE id = $1;

-- name: finish_delivery (prepared)
DELETE FROM outbox WHERE webhook = $1 AND alert = $2;

-- name: tries_of_alert
-- A Tries (correlator/alerts/retries.hpp).
SELECT json_build_object(
    'attempts', attempts, 'refusals', refusals, 'others_got_through', accepted > accepted_before,
    'holds_up_others', first_waiting(webhook, subject, alert) IS NOT NULL, 'is_summary', subject = 'summary')
FROM outbox JOIN webhooks ON id = webhook WHERE webhook = $1 AND alert = $2;

-- name: postpone_delivery
-- By $4, after the failure $3. With $5, that was this alert's own.
UPDATE outbox
SET failure = $3, next_at = now() + $4::bigint * interval '1 microsecond',
    refusals = refusals + $5::boolean::integer, accepted_before = (SELECT accepted FROM webhooks WHERE id = $1)
WHERE webhook = $1 AND alert = $2;

-- name: resume_webhook
-- The webhook has accepted a test alert. It still pauses for a second, as Slack requires.
WITH resumed AS (
    UPDATE webhooks
    SET paused_until = now() + interval '1 second', head_start = '0', failure = NULL, failures = 0,
        accepted = accepted + 1
    WHERE id = $1 AND failures > 0 RETURNING id)
UPDATE outbox SET next_at = now()
WHERE webhook = (SELECT id FROM resumed) AND is_next AND next_at > now() AND failure IS NOT NULL;

-- name: webhooks_to_trim
-- One is removed once no correlator has had it in its configuration for a week.
SELECT coalesce(json_agg(json_build_object('id', id, 'is_removed', seen_at < now() - interval '7 days')), '[]')
FROM webhooks
WHERE seen_at < now() - interval '7 days' OR EXISTS (SELECT FROM unsent_alerts WHERE webhook = id)
   OR (SELECT max(alert) FROM outbox WHERE webhook = id) > bounded_after;

-- name: overflowing_alerts
-- Those before the latest $2 about runs, and the latest $2 about anything else. One that is being
-- posted stays.
SELECT to_json(ARRAY(
    SELECT alert FROM (VALUES (true), (false)) kind (is_run), LATERAL (
        SELECT * FROM outbox
        WHERE webhook = $1 AND alert > (SELECT bounded_after FROM webhooks WHERE id = $1) AND about_run = is_run
        ORDER BY alert DESC OFFSET $2) older
    WHERE subject <> 'summary' AND (failure IS NOT NULL OR next_at <= now() OR attempts = 0)
    ORDER BY alert LIMIT $3));

-- name: waiting_alerts
SELECT to_json(ARRAY(
    SELECT alert FROM outbox WHERE webhook = $1 AND subject <> 'summary' ORDER BY alert LIMIT $2));

-- name: sum_up_alerts
-- Takes the alerts $2 out of the outbox, and counts them under the cause $3.
WITH gone AS (
    DELETE FROM outbox
    WHERE webhook = $1 AND alert = ANY (ARRAY(SELECT json_array_elements_text($2)::bigint)) RETURNING alert)
INSERT INTO unsent_alerts AS known
SELECT $1, $3, left(type, 100), about, count(*), min(raised_at), max(raised_at)
FROM alerts, alert_data(data) parsed, LATERAL (
    SELECT CASE WHEN jsonb_typeof(parsed -> 'environment') = 'string' THEN 'environment'
                WHEN jsonb_typeof(parsed -> 'node') = 'string' THEN 'node'
                WHEN jsonb_typeof(parsed -> 'endpoint') = 'object' THEN 'endpoint' END AS member) named, LATERAL (
    SELECT CASE WHEN length(parsed ->> member) < 500 THEN jsonb_build_object(member, parsed -> member)
                ELSE '{}' END AS about) told
WHERE id = ANY (ARRAY(TABLE gone)) GROUP BY 3, about
ON CONFLICT (webhook, cause, type, about) DO UPDATE
SET count = known.count + excluded.count, first_at = least(known.first_at, excluded.first_at),
    last_at = greatest(known.last_at, excluded.last_at);

-- name: is_summary_due
-- A summary cannot change once it is raised. So it waits while the webhook fails and the counts may
-- still grow, and comes at most once a minute.
SELECT to_json(first_waiting(id, 'summary') IS NULL
               AND (failures = 0 OR NOT EXISTS (SELECT FROM outbox WHERE webhook = id))
               AND coalesce(abs(micros_since(summed_up_at)) > 60000000, true))
FROM webhooks WHERE id = $1;

-- name: take_unsent_alerts
-- The $2 largest counts. The rest stay for the next summary.
WITH taken AS (
    DELETE FROM unsent_alerts WHERE (webhook, cause, type, about) IN (
        SELECT webhook, cause, type, about FROM unsent_alerts WHERE webhook = $1 ORDER BY count DESC LIMIT $2)
    RETURNING *),
noted AS (UPDATE webhooks SET summed_up_at = now() WHERE id = $1 AND EXISTS (TABLE taken))
SELECT coalesce(json_agg(about || jsonb_build_object(
    'type', type, 'cause', cause, 'count', count, 'first', rfc3339(first_at), 'last', rfc3339(last_at))
    ORDER BY count DESC, type, about), '[]')
FROM taken;

-- name: pass_on_summaries
-- From the webhook $1 to all the others.
WITH moved AS (DELETE FROM outbox WHERE webhook = $1 AND subject = 'summary' RETURNING alert)
INSERT INTO outbox (webhook, alert) SELECT id, alert FROM webhooks, moved WHERE id <> $1 ON CONFLICT DO NOTHING;

-- name: forget_webhook
DELETE FROM webhooks WHERE id = $1 AND NOT EXISTS (SELECT FROM outbox WHERE webhook = $1);

-- name: list_alerts
SELECT coalesce(json_agg(json_build_object(
    'type', type, 'timestamp', rfc3339(raised_at), 'environment', parsed ->> 'environment',
    'run', parsed ->> 'run', 'summary', coalesce(parsed ->> 'summary', 'This alert is damaged.'),
    'pending', pending, 'failure', failure) ORDER BY latest.id DESC), '[]')
FROM (SELECT * FROM alerts ORDER BY id DESC LIMIT 100) latest, alert_data(data) parsed, LATERAL (
    SELECT count(*) AS pending, min(coalesce(outbox.failure, webhooks.failure)) AS failure
    FROM webhooks JOIN outbox ON webhook = webhooks.id AND alert = latest.id) waiting;
