-- name: run_heading (prepared)
SELECT heading_of($1);

-- name: hits_of
SELECT hits_of($1, $2);

-- name: sum_sightings
-- As hits, by the id of their check. One is late if it came over $2 after the window's end.
SELECT coalesce(json_agg(sums ORDER BY time), '[]') FROM (
    SELECT check_id AS check, protocol, count(*), to_micros(min(time)) AS time,
           host((array_agg(source ORDER BY sighting.id))[1]) AS source,
           opened_by IS NOT NULL AND time > window_end + $2::bigint * interval '1 microsecond' AS late
    FROM runs JOIN attributed_sightings sighting ON run = runs.id
    WHERE runs.id = $1 GROUP BY check_id, protocol, late) sums;

-- name: verdict_revisions
SELECT coalesce(json_agg(json_build_object('revision', revision, 'decided_at', finite_micros(decided_at))
                         ORDER BY revision), '[]')
FROM verdicts WHERE run = $1;

-- name: verdict_document
SELECT document FROM verdicts WHERE run = $1 AND revision = $2;

-- name: note_damage
-- A token that is on its way still has a few seconds in which to arrive. Returns whether this is news.
UPDATE runs
SET damage = coalesce(damage, $2), stale = true, has_news = true,
    window_end = CASE WHEN barrier IS NULL THEN least(window_end, now() + interval '3 seconds')
                      ELSE window_end END
WHERE id = $1 RETURNING to_json((SELECT damage IS NULL FROM runs WHERE id = $1));
