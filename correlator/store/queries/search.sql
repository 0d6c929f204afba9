-- name: few_runs_labelled
-- All that have the labels $1, unless they are over 1,000. The planner takes a label that it has not
-- sampled for one run in 200, and would go through all runs in order to fill a page with those.
WITH labelled AS MATERIALIZED (SELECT run FROM run_labels WHERE labels @> texts($1))
SELECT CASE WHEN count(*) <= 1000 THEN coalesce(json_agg(run), '[]') END FROM (TABLE labelled LIMIT 1001) few;

-- name: list_runs
-- It is planned with its values, so each filter that is null folds away, and so does each part of
-- `page` that does not apply. A run must have all the labels that $4 lists. $9 is a JSON
-- string in lower case: a part of a label, or the start of an id. $10 lists the runs to choose from.
WITH matching AS NOT MATERIALIZED (
    SELECT id FROM runs
    WHERE CASE WHEN $1::text IS NOT NULL THEN environment = $1
               WHEN $8::bigint IS NOT NULL THEN true
               ELSE environment NOT IN (SELECT name FROM environments WHERE archived_at IS NOT NULL) END
      AND ($2::text IS NULL OR id < $2) AND ($10::json IS NULL OR id = ANY (texts($10)))
      AND CASE WHEN $5::text IS NULL THEN true WHEN $5 = 'OPEN' THEN verdict IS NULL ELSE verdict = $5 END
      AND ($6::bigint IS NULL OR opened_at >= from_micros($6))
      AND ($7::bigint IS NULL OR opened_at <= from_micros($7))),
labelled AS NOT MATERIALIZED (
    SELECT run AS id FROM run_labels
    WHERE ($4::json IS NULL OR labels @> texts($4))
      AND ($9::json IS NULL OR strpos(lines, $9 #>> '{}') > 0
           OR ($4 IS NOT NULL AND starts_with(run, $9 #>> '{}')))),
named AS NOT MATERIALIZED (
    SELECT id FROM matching
    WHERE $4 IS NULL AND ($9 IS NULL OR id BETWEEN $9 #>> '{}' AND ($9 #>> '{}') || '~')),
found AS NOT MATERIALIZED (
    SELECT id FROM matching JOIN labelled USING (id) WHERE $4 IS NOT NULL OR $9 IS NOT NULL),
page AS (
    (SELECT id FROM named WHERE $8 IS NULL ORDER BY id DESC LIMIT $3)
    UNION (SELECT id FROM found WHERE $8 IS NULL ORDER BY id DESC LIMIT $3)
    UNION (SELECT id FROM named JOIN incident_runs ON run = id WHERE incident = $8 ORDER BY id DESC LIMIT $3)
    UNION (SELECT id FROM found JOIN incident_runs ON run = id WHERE incident = $8 ORDER BY id DESC LIMIT $3)
    ORDER BY id DESC LIMIT $3)
SELECT coalesce(json_agg(json_build_object(
    'run', id, 'environment', environment, 'verdict', verdict, 'revision', revision,
    'opened_at', rfc3339(opened_at),
    'labels', CASE WHEN is_text_map(labels::jsonb) THEN labels ELSE '{}' END, 'standing', opened_by IS NULL,
    'narrowed', NOT is_full AND opened_by IS NOT NULL, 'cancelled', cancelled_by IS NOT NULL,
    'leaking', verdict IS NULL AND (SELECT count(*) FROM incident_runs WHERE run = id) > 0,
    'leaked_late', coalesce(verdict <> 'FAIL', false) AND (
        SELECT count(*) FROM incident_runs WHERE run = id AND depth IS NOT NULL) > 0,
    'waived', has_waived_leak)
    ORDER BY id DESC), '[]')
FROM runs WHERE id = ANY (ARRAY(TABLE page));
