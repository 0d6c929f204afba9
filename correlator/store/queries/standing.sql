-- name: lock_standing_checks
SELECT NULL FROM pg_advisory_xact_lock(7004);

-- name: number_standing_check
WITH added AS (
    INSERT INTO standing_checks SELECT max(number) + 1, $1 FROM standing_checks
    ON CONFLICT (id) DO NOTHING RETURNING number)
SELECT number FROM added UNION ALL SELECT number FROM standing_checks WHERE id = $1;

-- name: mark_standing_check
UPDATE standing_checks SET by_name = true WHERE id = $1 AND NOT by_name;

-- name: standing_checks
SELECT coalesce(json_agg(json_build_object('id', id, 'number', number, 'by_name', by_name)
                         ORDER BY number), '[]')
FROM standing_checks;

-- name: standing_run
-- The run that takes a sighting from the time $2, unless that is over $3 after it opened. Once one of
-- its incidents is resolved it takes none, so that a new incident holds only what came since.
SELECT json_build_object('id', id, 'opened_at', to_micros(opened_at)) FROM runs
WHERE id = (SELECT standing_run FROM environments WHERE name = $1)
  AND opened_at > from_micros($2::bigint - $3::bigint) AND opened_at < now() + interval '1 minute'
  AND NOT EXISTS (SELECT FROM incident_runs member JOIN incidents ON incidents.id = incident
                  WHERE member.run = runs.id AND resolved_at IS NOT NULL);

-- name: begin_standing_run
WITH begun AS (INSERT INTO standing_runs (run) VALUES ($1))
UPDATE environments SET standing_run = $1 WHERE name = $2;

-- name: renew_standing_plan
-- Unless another transaction has stored one with more checks.
UPDATE runs SET plan = $2::text::json, check_ids = $3
WHERE id = $1 AND (plan::text <> $2 OR check_ids <> $3) AND NOT (check_ids @> $3 AND check_ids <> $3);

-- name: rotate_standing
-- A sighting of the new tokens is a new leak, so it gets a run and an alert of its own.
UPDATE environments SET standing = $2, standing_run = NULL WHERE name = $1;

-- name: add_standing_hits
-- The runs of the hits $1 are locked. A hit keeps up to $2 ranges of ports and $3 boxes. Once its run
-- has $4 boxes in all its hits, it keeps only its first three. A long value that has not changed is
-- not written again.
WITH given AS (
    SELECT hit.*, port_ranges(hit.ports) AS new_ports, coalesce(known.ports, '{}') AS old_ports,
           coalesce(known.box_count, 0) AS old_boxes
    FROM json_to_recordset($1) AS hit (run text, number integer, protocol text, count bigint, time bigint,
                                       source text, ports json, marks text[], box_sightings json)
    LEFT JOIN hits known ON (known.run, known.number, known.protocol) = (hit.run, hit.number, hit.protocol)),
new_box AS (
    SELECT run, number, protocol, box, seen.source, seen.time,
           old_boxes + row_number() OVER (PARTITION BY run, number, protocol ORDER BY seen.time, box) AS place
    FROM given, json_each(box_sightings), json_to_record(value) AS seen (box text, source text, time timestamptz)
    WHERE (SELECT true FROM standing_boxes one WHERE (one.run, one.number, one.protocol, one.box)
                                                     = (given.run, given.number, given.protocol, seen.box)) IS NULL),
room AS MATERIALIZED (
    SELECT run, $4 - (SELECT coalesce(sum(box_count), 0) FROM hits WHERE hits.run = given.run) AS free
    FROM given GROUP BY run),
ranked AS (
    SELECT *, place <= 3 OR place <= $3 AND row_number() OVER (PARTITION BY run ORDER BY place) <= free AS is_kept
    FROM new_box JOIN room USING (run)),
stored AS (
    INSERT INTO standing_boxes SELECT run, number, protocol, box, source, time FROM ranked WHERE is_kept),
added AS (
    INSERT INTO hits (run, number, protocol, late, count, time, source, boxes, ports, marks, box_count, abridged)
    SELECT run, number, protocol, false, count, from_micros(time), source, '{}', kept.ports, marks,
           coalesce(kept_boxes, 0), coalesce(lost_box, false) OR NOT kept.ports @> new_ports
    FROM given
    LEFT JOIN (SELECT run, number, protocol, count(*) FILTER (WHERE is_kept) AS kept_boxes,
                      bool_or(NOT is_kept) AS lost_box
               FROM ranked GROUP BY run, number, protocol) boxed USING (run, number, protocol),
    LATERAL (SELECT coalesce(range_agg(one), '{}') AS ports
             FROM (SELECT one FROM unnest(old_ports + new_ports) one
                   ORDER BY one && old_ports DESC, one LIMIT $2) first) kept
    ON CONFLICT (run, number, protocol, late) DO UPDATE SET count = hits.count + excluded.count,
        ports = CASE WHEN hits.ports = excluded.ports THEN hits.ports ELSE excluded.ports END,
        marks = CASE WHEN hits.marks @> excluded.marks OR cardinality(hits.marks) >= 64 THEN hits.marks ELSE
            (hits.marks || ARRAY(SELECT unnest(excluded.marks) EXCEPT SELECT unnest(hits.marks)))[:64] END,
        box_count = hits.box_count + excluded.box_count, abridged = hits.abridged OR excluded.abridged)
UPDATE runs SET has_news = true WHERE id = ANY (ARRAY(SELECT run FROM given)) AND NOT has_news;

-- name: standing_state
-- A StandingState (correlator/alerts/standing_alerts.hpp), in which a verdict counts as at least $2 bytes.
WITH member AS (
    SELECT joined.depth, acknowledged_at, deepened_at,
           resolved_at IS NULL AND (acknowledged_at IS NULL OR deepened_at IS NOT NULL) AS may_alert,
           coalesce(joined.depth > alerted_depth, true) AS is_untold
    FROM incident_runs joined JOIN incidents ON id = incident WHERE run = $1 AND verdict = 'FAIL')
SELECT json_build_object(
    'alerts', alerts, 'since_alert', abs(micros_since(alerted_at)),
    'may_alert', EXISTS (SELECT FROM member WHERE may_alert),
    'has_grown', EXISTS (SELECT FROM member WHERE may_alert AND is_untold),
    'is_deepest_yet', EXISTS (SELECT FROM member WHERE may_alert AND depth > (
        SELECT max(alerted_depth) FROM incidents WHERE environment = runs.environment AND resolved_at IS NULL)),
    'was_acknowledged', EXISTS (SELECT FROM member WHERE greatest(acknowledged_at, deepened_at) > alerted_at),
    'age', abs(micros_since(opened_at)),
    'since_verdict', since_verdict, 'verdict_bytes', verdict_bytes,
    'has_new_hit', hit_count <> judged_hits, 'has_new_box_or_port', boxes_and_ports <> judged_boxes_and_ports,
    'has_new_sighting', sightings <> judged_sightings,
    'totals', json_build_array(hit_count, boxes_and_ports, sightings))
FROM standing_runs JOIN runs ON id = run,
    (SELECT abs(micros_since(max(decided_at))) AS since_verdict,
            sum(greatest(pg_column_size(document), $2)) AS verdict_bytes FROM verdicts WHERE run = $1) decided,
    (SELECT count(*) AS hit_count, coalesce(sum(count), 0) AS sightings,
            coalesce(sum(box_count + abridged::integer
                         + (SELECT coalesce(sum(upper(one) - lower(one)), 0) FROM unnest(ports) one)), 0)
                AS boxes_and_ports
     FROM hits WHERE run = $1) seen
WHERE run = $1;

-- name: note_standing_alert
WITH told AS (
    UPDATE incidents SET alerted_depth = greatest(alerted_depth, joined.depth) FROM incident_runs joined
    WHERE run = $1 AND id = incident AND coalesce(joined.depth > alerted_depth, true))
UPDATE standing_runs SET alerts = alerts + 1, alerted_at = now() WHERE run = $1;

-- name: revise_standing_run
-- $2 are the `totals` of standing_state.
WITH due AS (UPDATE runs SET stale = true WHERE id = $1 AND NOT stale)
UPDATE standing_runs
SET judged_hits = ($2::json ->> 0)::bigint, judged_boxes_and_ports = ($2::json ->> 1)::bigint,
    judged_sightings = ($2::json ->> 2)::bigint
WHERE run = $1;

-- name: keep_standing_run_pending
UPDATE standing_runs SET is_pending = true WHERE run = $1;
