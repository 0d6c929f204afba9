-- name: lock_clock
SELECT NULL FROM pg_advisory_xact_lock(7006);

-- name: examine_clock
SELECT json_build_object('time', to_micros(clock_timestamp()), 'era', era,
                         'latest_stamp', (SELECT coalesce(to_micros(max(sent_at)), 0) FROM controls))
FROM barrier;

-- name: note_clock_step
SELECT note_clock_step($1, $2, $3, $4);
