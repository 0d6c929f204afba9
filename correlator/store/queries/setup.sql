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

-- name: test_write_locks
-- The lock that every writer takes, on the tables between a shipment and its verdict or alert.
LOCK TABLE barrier, controls, nodes, streams, runs, hits, verdicts, incidents, chain, alerts, outbox
IN ROW EXCLUSIVE MODE;

-- name: table_without_privileges (prepared)
SELECT to_json(name)
FROM unnest('{barrier, controls, nodes, streams, runs, hits, verdicts, incidents, chain, alerts, outbox,
              attributed_sightings}'::text[]) name, unnest('{SELECT, INSERT, UPDATE}'::text[]) privilege
WHERE NOT has_table_privilege(name, privilege)
  -- Their rows never change.
  AND NOT (privilege = 'UPDATE' AND name IN ('verdicts', 'chain', 'alerts', 'attributed_sightings'))
LIMIT 1;

-- name: test_free_space
-- A new table needs a new page. The caller rolls it back.
CREATE TABLE free_space_test AS SELECT 1;
