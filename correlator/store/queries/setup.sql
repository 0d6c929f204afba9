-- Each query in this folder returns at most one value, as JSON, which its caller reads into a struct
-- with the same member names. "-- name:" starts the next query. One that is marked "(prepared)" runs
-- often, and has one good plan whatever its parameters are.

-- name: lock_setup
SELECT NULL FROM pg_advisory_xact_lock(7000);

-- name: create_migrations
CREATE TABLE IF NOT EXISTS migrations (
    version integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: schema_version
SELECT coalesce(max(version), 0) FROM migrations;

-- name: note_migration
INSERT INTO migrations (version) VALUES ($1);

-- name: token_secret
WITH made AS (
    INSERT INTO token_keys VALUES (1, decode($1, 'hex')) ON CONFLICT DO NOTHING RETURNING secret)
SELECT to_json(encode(secret, 'hex'))
FROM (SELECT secret FROM made UNION ALL SELECT secret FROM token_keys WHERE id = 1) secrets;

-- name: has_admin_key
SELECT to_json(EXISTS (SELECT FROM api_keys WHERE role = 'admin' AND revoked_at IS NULL));

-- name: encoding
SELECT to_json(current_setting('server_encoding'));
