-- name: find_policy (prepared)
-- With no version, the latest.
SELECT json_build_object('environment', environment, 'version', version, 'sha256', sha256,
                         'created_at', rfc3339(created_at), 'bytes', encode(bytes, 'hex'),
                         'signer', signer, 'serial', serial,
                         'signature', translate(encode(signature, 'base64'), E'\n', ''),
                         'earlier_serial', (
                             SELECT coalesce(max(serial), 0) FROM policies earlier
                             WHERE earlier.environment = $1 AND earlier.signer IS NOT NULL
                               AND earlier.version < policies.version))
FROM policies WHERE environment = $1 AND version = coalesce($2::bigint, version)
ORDER BY version DESC LIMIT 1;

-- name: last_serial
-- Anyone with an administrator's key could have written an unsigned policy's.
SELECT coalesce(max(serial), 0) FROM policies WHERE environment = $1 AND signer IS NOT NULL;

-- name: add_policy
-- The caller has locked the environment.
INSERT INTO policies (environment, version, bytes, sha256, every, signer, signature, serial)
SELECT $1, coalesce(version, 0) + 1, decode($2, 'hex'), $3, $4::bigint * interval '1 microsecond',
       nullif($5, ''), decode(nullif($6, ''), 'hex'), nullif($7::bigint, 0)
FROM schedules WHERE environment = $1;

-- name: present_time
SELECT to_micros(now());

-- name: live_environments
SELECT coalesce(json_agg(name ORDER BY name), '[]') FROM environments WHERE archived_at IS NULL;

-- name: open_runs_with_policies
-- A standing token's run has no copy of a policy: each sighting is held against the latest.
SELECT coalesce(json_agg(id), '[]') FROM runs
WHERE verdict IS NULL AND opened_by IS NOT NULL
  AND environment IN (SELECT environment FROM policies);

-- name: lock_open_plan
SELECT plan FROM runs WHERE id = $1 AND verdict IS NULL FOR NO KEY UPDATE;

-- name: replace_plan
UPDATE runs SET plan = $2 WHERE id = $1;
