-- name: add_environment
INSERT INTO environments (id, name, standing) VALUES ($1, $2, $3)
ON CONFLICT (name) DO NOTHING RETURNING id;

-- name: find_environment
SELECT json_build_object('id', id, 'name', name, 'standing', standing)
FROM environments WHERE name = $1;

-- name: list_environments
SELECT coalesce(json_agg(json_build_object(
    'name', name, 'created_at', rfc3339(created_at),
    'last_run', latest.id, 'last_verdict', latest.verdict,
    'policy', CASE WHEN version IS NOT NULL
                   THEN json_build_object('version', version, 'sha256', sha256) END,
    'every', extract(epoch FROM every)::float, 'last_full_run_at', rfc3339(last_full_run),
    'due_at', rfc3339(due_at), 'overdue', coalesce(due_at < now(), false)) ORDER BY name), '[]')
FROM environments JOIN schedules ON schedules.environment = name
LEFT JOIN LATERAL (
    SELECT id, verdict FROM runs WHERE environment = environments.name AND verdict IS NOT NULL
    ORDER BY id DESC LIMIT 1) latest ON true
WHERE $1 IN ('', name);

-- name: find_policy
-- With no version, the latest.
SELECT json_build_object('environment', environment, 'version', version, 'sha256', sha256,
                         'created_at', rfc3339(created_at), 'bytes', encode(bytes, 'hex'))
FROM policies WHERE environment = $1 AND version = coalesce($2::bigint, version)
ORDER BY version DESC LIMIT 1;

-- name: add_policy
-- The same file again makes no new version. The caller has locked the environment.
INSERT INTO policies (environment, version, bytes, sha256, every)
SELECT $1, coalesce(version, 0) + 1, decode($2, 'hex'), $3, $4::bigint * interval '1 microsecond'
FROM schedules WHERE environment = $1 AND sha256 IS DISTINCT FROM $3
RETURNING version;

-- name: environment_histories
-- Each one's last 30 runs, the first reason of its latest verdict, and its last probe's findings.
SELECT coalesce(json_object_agg(name, json_build_object(
    'recent', ARRAY(
        SELECT json_build_object('run', id, 'verdict', verdict, 'opened_at', rfc3339(opened_at))
        FROM runs WHERE environment = name ORDER BY id DESC LIMIT 30),
    'reason', (SELECT document -> 'reasons' ->> 0 FROM verdicts WHERE (run, revision) = (
        SELECT id, revision FROM runs WHERE environment = name AND verdict IS NOT NULL
        ORDER BY id DESC LIMIT 1)),
    'probed_run', probed.id,
    'findings', (
        SELECT coalesce(json_object_agg(one.id, one.finding), '{}')
        FROM verdicts, json_to_recordset(document -> 'checks') AS one (id text, finding text)
        WHERE run = probed.id AND revision = probed.revision))), '{}')
FROM environments
LEFT JOIN LATERAL (
    SELECT id, revision FROM runs
    WHERE environment = name AND verdict IS NOT NULL AND opened_by IS NOT NULL
    ORDER BY id DESC LIMIT 1) probed ON true;
