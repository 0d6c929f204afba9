-- name: find_key (prepared)
SELECT json_build_object('id', id, 'role', role, 'environment', environment, 'node', node,
                         'name', name)
FROM api_keys WHERE hash = decode($1, 'hex') AND revoked_at IS NULL;

-- name: live_keys
-- The role of each by its hash, unless they are still those of the state $1.
SELECT json_build_object('state', state, 'roles', CASE WHEN state <> $1 THEN (
    SELECT coalesce(json_object_agg(encode(hash, 'hex'), role), '{}') FROM api_keys
    WHERE revoked_at IS NULL) END)
FROM (SELECT concat_ws(' ', count(*), sum(id), max(created_at)) AS state FROM api_keys
      WHERE revoked_at IS NULL) live;

-- name: add_key
INSERT INTO api_keys (name, hash, role, environment, node)
VALUES ($1, decode($2, 'hex'), $3, nullif($4, ''), nullif($5, ''))
ON CONFLICT DO NOTHING RETURNING id;

-- name: list_keys
SELECT coalesce(json_agg(json_build_object(
    'name', name, 'role', role, 'environment', environment, 'node', node,
    'created_at', rfc3339(created_at), 'revoked_at', rfc3339(revoked_at)) ORDER BY id), '[]')
FROM api_keys;

-- name: revoke_key
UPDATE api_keys SET revoked_at = now() WHERE name = $1 AND revoked_at IS NULL
RETURNING json_build_object('name', name, 'role', role, 'revoked_at', rfc3339(revoked_at));
