-- name: lock_clock
SELECT NULL FROM pg_advisory_xact_lock(7006);

-- name: examine_clock
-- A stored heartbeat's time may lie far ahead, and then says nothing of the clock today.
WITH control AS (SELECT max(sent_at) AS sent_at FROM controls)
SELECT json_build_object(
    'time', to_micros(clock_timestamp()), 'era', era,
    'earlier', (SELECT reading FROM clock_readings WHERE boot = $1),
    'latest_stamp', coalesce(to_micros(greatest(
        sent_at, (SELECT max(opened_at) FROM runs WHERE verdict IS NULL),
        (SELECT max(heard_at) FROM streams WHERE heard_at < sent_at + interval '1 minute'))), 0))
FROM barrier, control;

-- name: keep_clock_reading
WITH oldest AS (
    DELETE FROM clock_readings
    WHERE boot IN (SELECT boot FROM clock_readings WHERE boot <> $1 ORDER BY number DESC OFFSET 99))
INSERT INTO clock_readings (boot, reading) VALUES ($1, $2)
ON CONFLICT (boot) DO UPDATE SET number = excluded.number, reading = excluded.reading;

-- name: note_clock_step
SELECT note_clock_step($1, $2, $3, $4);

-- name: lengthen_windows
UPDATE runs SET window_end = window_end + $2::bigint * interval '1 microsecond'
WHERE id IN (SELECT id FROM runs
             WHERE verdict IS NULL AND barrier IS NULL AND window_end > from_micros($1::bigint - $2::bigint)
             ORDER BY id FOR NO KEY UPDATE);

-- name: steps_forward
SELECT greatest(sum(step), 0) FROM clock_steps WHERE at > now() - interval '1 day';
