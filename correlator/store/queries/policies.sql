-- name: find_policy (prepared)
-- With no version, the latest.
SELECT json_build_object('environment', environment, 'version', version, 'sha256', sha256,
                         'created_at', rfc3339(created_at), 'bytes', encode(bytes, 'hex'),
                         'signer', signer, 'serial', serial,
                         'signature', translate(encode(signature, 'base64'), E'\n', ''))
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
