-- name: lock_runs_to_cut
-- The fail-fast runs that have new evidence, chosen as in `lock_due_runs`.
WITH due AS (
    SELECT id, row_number() OVER (PARTITION BY environment ORDER BY id) AS turn
    FROM runs WHERE verdict IS NULL AND stale AND fails_fast AND NOT cut_short),
locked AS (
    SELECT id, environment, json_bytes, turn FROM runs JOIN due USING (id)
    WHERE verdict IS NULL AND stale AND NOT cut_short
    ORDER BY turn, id LIMIT $1 FOR NO KEY UPDATE OF runs SKIP LOCKED)
SELECT coalesce(json_agg(id), '[]')
FROM (SELECT id, sum(json_bytes) OVER (PARTITION BY environment ORDER BY turn) - json_bytes AS bytes_before
      FROM locked) summed
WHERE bytes_before < $2;

-- name: runs_to_cut
SELECT json_agg(json_build_object('heading', heading_of(id), 'plan', plan, 'report', report)
                ORDER BY array_position(texts($1), id))
FROM runs WHERE id = ANY (texts($1));

-- name: cut_runs
-- The runs $1 end after the time $3, and the runs $2 go on.
WITH going_on AS (
    UPDATE runs SET stale = false WHERE id = ANY (ARRAY(SELECT json_array_elements_text($2))))
UPDATE runs
SET cut_short = true, window_end = least(window_end, from_micros(to_micros(now()) + $3::bigint))
WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1))) AND verdict IS NULL;

-- name: end_windows (prepared)
-- Barriers grow with the clock, so that one from before a restore cannot be taken for a later one, and
-- by at least one, so that a clock set back cannot repeat one.
WITH ended AS (
    SELECT id FROM runs WHERE verdict IS NULL AND barrier IS NULL AND window_end <= now()
    FOR NO KEY UPDATE SKIP LOCKED),
issued AS (
    UPDATE barrier SET latest = greatest(latest + 1, to_micros(now()) + lead)
    WHERE EXISTS (SELECT FROM ended) RETURNING latest),
marked AS (
    UPDATE runs SET barrier = latest, barrier_at = now()
    FROM issued WHERE id IN (SELECT id FROM ended))
SELECT json_build_object(
    'ended', EXISTS (SELECT FROM ended),
    'to_cut', EXISTS (SELECT FROM runs WHERE verdict IS NULL AND stale AND fails_fast AND NOT cut_short),
    'due', (SELECT count(*) FROM runs WHERE verdict IS NULL AND window_end <= now()),
    'next_in', (SELECT to_micros(min(window_end)) - to_micros(now()) FROM runs
                WHERE verdict IS NULL AND window_end > now() AND isfinite(window_end)));

-- name: lock_due_runs (prepared)
-- Up to $1 runs, but none of $3. Environments take turns, and each has at most $2 bytes before its last
-- run, so the work that stands before an environment's verdict does not grow with another's queue.
WITH due AS (
    SELECT id, row_number() OVER (PARTITION BY environment ORDER BY window_end) AS turn
    FROM runs WHERE (verdict IS NULL OR stale) AND barrier IS NOT NULL
        AND (verdict IS NOT NULL OR cut_short OR NOT EXISTS (SELECT FROM rounds WHERE run = id))
        -- One that is sure to be unsettled is not worth fetching: no control has followed it yet,
        -- or a node has yet to pass its barrier.
        AND (verdict IS NOT NULL OR cut_short OR cancelled_by IS NOT NULL
             OR barrier_at < now() - interval '1 second'
             OR window_end < (SELECT min(latest) FROM (
                    SELECT max(sent_at) AS latest FROM controls
                    WHERE seen AND sent_at > now() - interval '1 second' GROUP BY endpoint) each_endpoint)
                AND barrier <= (SELECT min((state ->> 'barrier')::bigint) FROM streams
                                WHERE running AND heard_at > now() - interval '5 seconds'))
        AND id <> ALL (ARRAY(SELECT json_array_elements_text($3)))),
locked AS (
    SELECT id, environment, json_bytes, turn FROM runs JOIN due USING (id) WHERE verdict IS NULL OR stale
    ORDER BY turn, window_end LIMIT $1 FOR NO KEY UPDATE OF runs SKIP LOCKED)
SELECT coalesce(json_agg(id), '[]')
FROM (SELECT id, sum(json_bytes) OVER (PARTITION BY environment ORDER BY turn) - json_bytes AS bytes_before
      FROM locked) summed
WHERE bytes_before < $2;

-- name: lock_due_run
SELECT 1 FROM runs WHERE id = $1 AND (verdict IS NULL OR stale) FOR NO KEY UPDATE SKIP LOCKED;

-- name: runs_to_judge (prepared)
SELECT json_agg(json_build_object(
    'heading', heading_of(id), 'plan', plan, 'report', report, 'revision', revision,
    'coverage', CASE WHEN verdict IS NOT NULL THEN coverage END,
    'opened_at', to_micros(opened_at), 'window_end', to_micros(window_end),
    'has_launcher', has_launcher, 'barrier', barrier, 'barrier_at', to_micros(barrier_at),
    'skipped_settling', skipped_settling,
    'cut_short', cut_short, 'cancelled_by', cancelled_by, 'ending', ending, 'ended_after', ended_after,
    'summary', (SELECT tally FROM watches WHERE run = id)) ORDER BY window_end)
FROM runs WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)));

-- name: run_evidence (prepared)
SELECT json_agg(json_build_object(
    'hits', hits_of(id, false),
    'controls', ARRAY(
        SELECT json_build_object('number', number, 'carrier', carrier, 'source', source,
                                 'ports', port_list(ports))
        FROM control_arrivals WHERE id = given.id
        UNION ALL
        SELECT json_build_object('number', shared.number, 'carrier', carrier, 'source', source,
                                 'ports', port_list(ports), 'by_launcher', false)
        FROM shared_controls shared JOIN control_arrivals USING (id) WHERE run = given.id),
    'previous', (SELECT document FROM verdicts WHERE run = id ORDER BY revision DESC LIMIT 1))
    ORDER BY place)
FROM json_array_elements_text($1) WITH ORDINALITY AS given (id, place);

-- name: save_verdicts (prepared)
-- $1 are the new verdicts, and $2 the runs whose verdicts stand.
WITH issued AS (
    SELECT * FROM json_to_recordset($1)
        AS issued (run text, revision integer, verdict text, document json, coverage json,
                   has_waived_leak boolean)),
kept AS (INSERT INTO verdicts (run, revision, document) SELECT run, revision, document FROM issued),
unchanged AS (
    UPDATE runs SET stale = false WHERE id = ANY (ARRAY(SELECT json_array_elements_text($2))))
UPDATE runs
SET revision = issued.revision, verdict = issued.verdict, stale = false,
    coverage = CASE WHEN runs.verdict IS NULL THEN issued.coverage ELSE runs.coverage END,
    has_news = has_news OR issued.verdict = 'FAIL', has_waived_leak = issued.has_waived_leak
FROM issued WHERE id = issued.run AND id = ANY (ARRAY(SELECT run FROM issued));

-- name: count_overdue_verdicts (prepared)
-- The runs that have been due for over $1, or $2 if they are watches. A wait for coverage counts from the
-- barrier. Revisions have no time of their own, so they count if the judge is stuck, as $3 says.
SELECT count(*) FROM runs
WHERE (verdict IS NULL OR stale) AND window_end < now() AND CASE WHEN verdict IS NOT NULL THEN $3::boolean ELSE
    greatest(window_end, barrier_at) < now() - interval '1 microsecond' * CASE
        WHEN EXISTS (SELECT FROM watches WHERE run = id) THEN $2::bigint ELSE $1::bigint END
    AND NOT EXISTS (SELECT FROM rounds WHERE run = id AND rounds.window_end > micros_since(opened_at) - $1::bigint)
    END;
