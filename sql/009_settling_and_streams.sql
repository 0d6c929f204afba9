-- Its window ended with its report, since nothing had left the sandbox.
ALTER TABLE runs ADD COLUMN skipped_settling boolean NOT NULL DEFAULT false;

-- Apart from `state`, which each heartbeat rewrites: the log then holds only what has changed.
ALTER TABLE streams ADD COLUMN endpoints jsonb;
UPDATE streams SET endpoints = state -> 'endpoints', state = state - 'endpoints';

CREATE FUNCTION whole_state(stream streams) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN stream.state || jsonb_strip_nulls(jsonb_build_object('endpoints', stream.endpoints));

-- Their few rows change all the time, and new statistics each minute would fill the log of an idle server.
ALTER TABLE nodes SET (autovacuum_analyze_threshold = 5000, autovacuum_vacuum_threshold = 5000);
ALTER TABLE streams SET (autovacuum_analyze_threshold = 5000, autovacuum_vacuum_threshold = 5000);
ALTER TABLE controls SET (autovacuum_analyze_threshold = 1000);
