ALTER TABLE runs
    -- Why its report or one of its hits could not be stored. No verdict can then be trusted to be whole.
    ADD COLUMN damage text,
    -- Of its plan and its report, as JSON. It stands for the work of judging it.
    ADD COLUMN json_bytes integer NOT NULL DEFAULT 0;
CREATE INDEX ON runs (opened_by, environment) WHERE verdict IS NULL;

-- Whether it is an object of strings, as a run's `labels` and `check_ids` are unless they are damaged.
CREATE FUNCTION is_text_map(jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN jsonb_typeof($1) = 'object' AND NOT $1 @? 'strict $.* ? (@.type() != "string")';

-- Set on a seen control when those before it are deleted: the microseconds back to the one that is
-- kept. All between the two were seen, none long after the last.
ALTER TABLE controls ADD COLUMN unbroken_for bigint NOT NULL DEFAULT 0;

-- As to_micros(), which fails for an infinite time.
CREATE FUNCTION finite_micros(timestamptz) RETURNS bigint LANGUAGE sql STABLE
    RETURN CASE WHEN isfinite($1) THEN to_micros($1) ELSE 0 END;

-- A RunHeading (correlator/runs/salvage.hpp), which can be read whatever the row holds.
CREATE FUNCTION heading_of(text) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT json_build_object(
                'run', id, 'environment', environment, 'standing', opened_by IS NULL, 'grade', verdict,
                'check_ids', CASE WHEN has_ids THEN check_ids END,
                'damage', coalesce(damage, CASE WHEN NOT has_ids THEN 'its list of checks is damaged' END),
                'opened_at', finite_micros(opened_at), 'window_end', finite_micros(window_end))
            FROM runs, is_text_map(check_ids) has_ids WHERE id = $1);
END $$;
