-- Whether its hits or its verdict have changed since the alerts last looked.
ALTER TABLE runs ADD COLUMN has_news boolean NOT NULL DEFAULT false;
CREATE INDEX ON runs (id) WHERE has_news;

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text UNIQUE,  -- what must not be alerted twice; null for a change of condition
    message_id uuid NOT NULL DEFAULT gen_random_uuid(),
    raised_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    type text NOT NULL,
    data json NOT NULL
);

-- Those that a correlator has lately had in its configuration. Neither URL nor secret is stored.
CREATE TABLE webhooks (
    id text PRIMARY KEY,
    seen_at timestamptz NOT NULL
);

-- Alerts that a webhook has yet to accept.
CREATE TABLE outbox (
    webhook text NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    alert bigint NOT NULL REFERENCES alerts ON DELETE CASCADE,
    attempts integer NOT NULL DEFAULT 0,
    next_at timestamptz NOT NULL DEFAULT now(),
    failure text,  -- of the last attempt; null while one is under way
    PRIMARY KEY (webhook, alert)
);

-- Faults that have been alerted and have not yet ended.
CREATE TABLE conditions (key text PRIMARY KEY);

-- A NodeStatus (evidence/shipment.hpp).
ALTER TABLE nodes ADD COLUMN status jsonb;

CREATE VIEW node_states AS
    SELECT nodes.*, latest.heard_at, nullif(latest.state ->> 'trouble', '') AS trouble,
           CASE WHEN retired_at IS NOT NULL THEN 'retired'
                WHEN latest.running IS NULL THEN 'new'
                WHEN NOT latest.running THEN 'stopped'
                WHEN latest.heard_at < now() - interval '5 seconds' THEN 'silent'
                ELSE 'up' END AS state
    FROM nodes
    LEFT JOIN LATERAL (
        SELECT * FROM streams WHERE node = name ORDER BY running DESC, heard_at DESC LIMIT 1
    ) latest ON true;

CREATE TABLE challenges (
    name text NOT NULL,
    value text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (name, value)
);

-- For the filters. A flood is mostly DNS, which thus costs no entry in the second kind of index.
CREATE INDEX ON attributed_sightings (source, id);
CREATE INDEX ON unattributed_sightings (source, id);
CREATE INDEX ON attributed_sightings (protocol, id) WHERE protocol <> 'dns';
CREATE INDEX ON unattributed_sightings (protocol, id) WHERE protocol <> 'dns';

-- Which ids a filter by time must look at, without an index entry for every sighting.
CREATE TABLE sighting_spans (
    node text NOT NULL,
    block bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL,
    earliest timestamptz NOT NULL,
    latest timestamptz NOT NULL,
    PRIMARY KEY (node, block)
);
