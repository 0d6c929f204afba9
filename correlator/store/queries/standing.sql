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
SELECT json_build_object('id', id, 'opened_at', to_micros(opened_at)) FROM runs
WHERE environment = $1 AND opened_by IS NULL
  AND opened_at > from_micros($2) - interval '10 minutes'
  AND opened_at < now() + interval '1 minute'
ORDER BY opened_at LIMIT 1;

-- name: widen_standing_run
UPDATE runs SET plan = $2, check_ids = $3 WHERE id = $1 AND NOT check_ids @> $3;

-- name: rotate_standing
UPDATE environments SET standing = $2 WHERE name = $1;
