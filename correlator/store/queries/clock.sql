-- name: lock_clock
SELECT NULL FROM pg_advisory_xact_lock(7006);

-- name: examine_clock
SELECT json_build_object('time', to_micros(clock_timestamp()), 'era', era,
                         'latest_stamp', (SELECT coalesce(to_micros(max(sent_at)), 0) FROM controls))
FROM barrier;

-- name: note_clock_step
SELECT note_clock_step($1, $2, $3, $4);

-- name: lengthen_windows
UPDATE runs SET window_end = window_end + $2::bigint * interval '1 microsecond'
WHERE id IN (SELECT id FROM runs
             WHERE verdict IS NULL AND barrier IS NULL AND window_end > from_micros($1::bigint - $2::bigint)
             ORDER BY id FOR NO KEY UPDATE);
