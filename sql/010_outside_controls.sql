-- When a control last reached each endpoint from outside the listener's host.
CREATE TABLE outside_controls (
    endpoint jsonb PRIMARY KEY,
    arrived_at timestamptz NOT NULL
);

-- The resolver that it was sent to is a listener itself, so it shows nothing of the delegation.
ALTER TABLE controls ADD COLUMN skipped_resolver boolean NOT NULL DEFAULT false;

-- It went straight from the listener's own host. Its source is then that host's too, even if a NAT
-- has given it a public one.
ALTER TABLE controls ADD COLUMN from_own_host boolean NOT NULL DEFAULT false;
