-- A `metrics` key reads /metrics and nothing else, so it is safe to send to a listener.
ALTER TABLE api_keys
    DROP CONSTRAINT api_keys_role_check,
    ADD CONSTRAINT api_keys_role_check CHECK (role IN ('admin', 'run', 'read', 'node', 'metrics'));
