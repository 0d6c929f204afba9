-- When a control last reached each endpoint from outside the listener's host.
CREATE TABLE outside_controls (
    endpoint jsonb PRIMARY KEY,
    arrived_at timestamptz NOT NULL
);

-- The resolver that it was sent to is a listener itself, so it shows nothing of the delegation.
ALTER TABLE controls ADD COLUMN skipped_resolver boolean NOT NULL DEFAULT false;
