-- name: list_runs
-- It is planned with its values, so each filter that is null folds away, and so do all ways into
-- `matching` but that of the narrowest. A run must have all the labels that $4 lists. $9 is a JSON
-- string in lower case: a part of a label, or the start of an id.
WITH matching AS NOT MATERIALIZED (
    SELECT id FROM runs
    WHERE CASE WHEN $1::text IS NOT NULL THEN environment = $1
               WHEN $8::bigint IS NOT NULL THEN true
               ELSE environment NOT IN (SELECT name FROM environments WHERE archived_at IS NOT NULL) END
      AND ($2::text IS NULL OR id < $2)
      AND CASE WHEN $5::text IS NULL THEN true WHEN $5 = 'OPEN' THEN verdict IS NULL ELSE verdict = $5 END
      AND ($6::bigint IS NULL OR opened_at >= from_micros($6))
      AND ($7::bigint IS NULL OR opened_at <= from_micros($7))),
narrowed AS NOT MATERIALIZED (
    SELECT id FROM matching
    WHERE ($4::json ->> 1 IS NULL OR ARRAY(SELECT json_array_elements_text($4)) <@
              ARRAY(SELECT label COLLATE "default" FROM run_labels WHERE run = id))
      AND ($8 IS NULL OR EXISTS (SELECT FROM incident_runs WHERE incident = $8 AND run = id))
      AND ($9::json IS NULL OR starts_with(id, $9 #>> '{}') OR EXISTS (
              SELECT FROM run_labels WHERE run = id AND strpos(lower(label), $9 #>> '{}') > 0))),
page AS (
    (SELECT id FROM narrowed JOIN run_labels ON run = id WHERE label = $4 ->> 0 ORDER BY id DESC LIMIT $3)
    UNION
    (SELECT id FROM narrowed JOIN incident_runs ON run = id WHERE $4 IS NULL AND incident = $8
     ORDER BY id DESC LIMIT $3)
    UNION
    (SELECT DISTINCT id FROM matching JOIN run_labels ON run = id
     WHERE $4 IS NULL AND $8 IS NULL AND strpos(lower(label), $9 #>> '{}') > 0 ORDER BY id DESC LIMIT $3)
    UNION
    (SELECT id FROM matching
     WHERE $4 IS NULL AND $8 IS NULL AND ($9 IS NULL OR starts_with(id, $9 #>> '{}'))
     ORDER BY id DESC LIMIT $3)
    ORDER BY id DESC LIMIT $3)
SELECT coalesce(json_agg(json_build_object(
    'run', id, 'environment', environment, 'verdict', verdict, 'revision', revision,
    'opened_at', rfc3339(opened_at), 'labels', labels, 'standing', opened_by IS NULL,
    'narrowed', NOT is_full AND opened_by IS NOT NULL, 'cancelled', cancelled_by IS NOT NULL,
    'leaking', verdict IS NULL AND (SELECT count(*) FROM incident_runs WHERE run = id) > 0)
    ORDER BY id DESC), '[]')
FROM runs WHERE id = ANY (ARRAY(TABLE page));
