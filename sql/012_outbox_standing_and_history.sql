-- The outbox.

-- Empty if it is damaged, so that one alert cannot fail a statement about many.
CREATE FUNCTION alert_data(data json) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN data::jsonb;
EXCEPTION WHEN data_exception THEN
    RETURN '{}';
END $$;

-- A webhook gets the alerts of one subject in the order of their ids.
CREATE FUNCTION alert_subject(id bigint, type text, data jsonb) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN CASE type WHEN 'summary' THEN type ELSE left(coalesce(
        'run ' || (data ->> 'run'), 'node ' || (data ->> 'node'), 'endpoint ' || (data ->> 'endpoint'),
        'environment ' || (data ->> 'environment'), 'alert ' || id::text), 500) END;

ALTER TABLE webhooks
    ADD COLUMN posts bigint NOT NULL DEFAULT 0,
    ADD COLUMN accepted bigint NOT NULL DEFAULT 0,
    -- The subject of an alert that was raised while it was failing, and has had no try yet. That
    -- one may go so long before the pause ends.
    ADD COLUMN new_subject text,
    ADD COLUMN head_start interval NOT NULL DEFAULT '0',
    ADD COLUMN summed_up_at timestamptz,
    -- Alerts up to this id were waiting at this migration, and do not count towards the bound.
    ADD COLUMN bounded_after bigint NOT NULL DEFAULT 0;
UPDATE webhooks SET bounded_after = coalesce((SELECT max(alert) FROM outbox WHERE webhook = id), 0);

CREATE TEMPORARY TABLE waiting ON COMMIT DROP AS
    SELECT webhook, alert, least(raised_at, now()) AS next_at, failure,
           alert_subject(id, type, alert_data(data)) AS subject
    FROM outbox JOIN alerts ON id = alert;
TRUNCATE outbox;

-- Only a transaction that has locked the webhook's row changes or deletes these rows.
ALTER TABLE outbox
    DROP CONSTRAINT outbox_webhook_fkey,
    ADD FOREIGN KEY (webhook) REFERENCES webhooks,
    ADD COLUMN subject text COLLATE "C" NOT NULL,
    ADD COLUMN about_run boolean GENERATED ALWAYS AS (starts_with(subject, 'run ')) STORED,
    -- Whether it is the first of its subject. Whoever raises an alert does not lock the webhook, so
    -- leaves this null.
    ADD COLUMN is_next boolean,
    ADD COLUMN refusals integer NOT NULL DEFAULT 0,  -- failures that were this alert's own
    ADD COLUMN accepted_before bigint;               -- the webhook's `accepted` at its last failure

INSERT INTO outbox (webhook, alert, next_at, failure, subject, is_next)
SELECT *, alert = min(alert) OVER (PARTITION BY webhook, subject) FROM waiting ORDER BY alert;

-- With these, choosing the next alert takes the same time however many wait.
CREATE INDEX ON outbox (webhook, subject, alert);
CREATE INDEX ON outbox (webhook) WHERE is_next IS NULL;
CREATE INDEX ON outbox (webhook, about_run, alert) WHERE is_next;
CREATE INDEX ON outbox (webhook, next_at, alert) WHERE is_next;
ANALYZE outbox;

-- A range, and not an equality, leaves the planner only the index on subjects to give that order.
-- Both texts take the collation of a subject that is passed in, and the index has another for webhooks.
CREATE FUNCTION first_waiting(hook text, about text, after bigint DEFAULT 0) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off AS $$
BEGIN
    RETURN (SELECT alert FROM outbox
            WHERE webhook = hook COLLATE "default" AND subject BETWEEN about AND about AND alert > after
            ORDER BY subject, alert LIMIT 1);
END $$;

CREATE FUNCTION set_subject() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    NEW.subject := (SELECT alert_subject(id, type, alert_data(data)) FROM alerts WHERE id = NEW.alert);
    RETURN NEW;
END $$;
CREATE TRIGGER set_subject BEFORE INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION set_subject();

CREATE FUNCTION advance_subject() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    UPDATE outbox SET is_next = true
    WHERE webhook = OLD.webhook AND alert = (SELECT first_waiting(OLD.webhook, OLD.subject)) AND NOT is_next;
    RETURN NULL;
END $$;
CREATE TRIGGER advance_subject AFTER DELETE ON outbox
    FOR EACH ROW WHEN (OLD.is_next) EXECUTE FUNCTION advance_subject();

-- Counts of the alerts that left the outbox unsent, until a summary has told of them. Each row is an
-- UnsentAlerts (correlator/alerts/outbox.hpp).
CREATE TABLE unsent_alerts (
    webhook text NOT NULL REFERENCES webhooks,
    cause text NOT NULL CHECK (cause IN ('overflow', 'refused', 'damaged', 'removed')),
    type text NOT NULL,
    about jsonb NOT NULL,  -- their environment, node or endpoint
    count bigint NOT NULL,
    first_at timestamptz NOT NULL,
    last_at timestamptz NOT NULL,
    PRIMARY KEY (webhook, cause, type, about)
);

-- Standing tokens.

-- The latest run of its present standing tokens.
ALTER TABLE environments ADD COLUMN standing_run text COLLATE "C";

-- How far the alerts and the verdict of each standing run have followed its hits.
CREATE TABLE standing_runs (
    run text COLLATE "C" PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    is_pending boolean NOT NULL DEFAULT false,  -- an alert or a revision has been put off
    reviewed_at timestamptz NOT NULL DEFAULT '-infinity',
    alerts integer NOT NULL DEFAULT 0,
    alerted_at timestamptz,
    -- These three are of its hits when the judge was last given them.
    judged_hits bigint NOT NULL DEFAULT 0,
    judged_boxes_and_ports bigint NOT NULL DEFAULT 0,
    judged_sightings bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON standing_runs (run) WHERE is_pending;

-- The first sighting of each box in a hit. In rows of their own, a new box rewrites no other.
CREATE TABLE standing_boxes (
    run text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    number integer NOT NULL,
    protocol text COLLATE "C" NOT NULL,
    box text COLLATE "C" NOT NULL,
    source text NOT NULL,
    time timestamptz NOT NULL,
    PRIMARY KEY (run, number, protocol, box)
);

ALTER TABLE hits ADD COLUMN box_count integer NOT NULL DEFAULT 0,      -- its rows in standing_boxes
                 ADD COLUMN abridged boolean NOT NULL DEFAULT false;  -- boxes or ports were left out

-- As a list of Hit (common/model/verdict/verdict.hpp).
CREATE OR REPLACE FUNCTION hits_of(text, boolean) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(json_agg(json_build_object(
                'number', number, 'protocol', protocol, 'count', count, 'time', to_micros(time),
                'source', source, 'boxes', coalesce(names, boxes), 'ports', port_list(ports),
                'marks', marks, 'box_sightings', coalesce(firsts, box_sightings::json),
                'abridged', abridged) ORDER BY time), '[]')
            FROM hits, LATERAL (
                SELECT (array_agg(box COLLATE "default" ORDER BY one.time, box))[:20] AS names,
                       json_object_agg(box, json_build_object(
                           'box', box, 'source', one.source, 'time', rfc3339(one.time))) AS firsts
                FROM standing_boxes one
                WHERE box_count > 0 AND one.run = $1 AND one.number = hits.number
                  AND one.protocol = hits.protocol) boxed
            WHERE run = $1 AND late = $2);
END $$;

-- The deepest that an alert about a standing token has told of.
ALTER TABLE incidents ADD COLUMN alerted_depth depth;

-- The history of incidents.

CREATE TABLE incident_events (
    incident bigint NOT NULL REFERENCES incidents ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY,
    event text NOT NULL CHECK (event IN ('acknowledged', 'deepened', 'resolved')),
    at timestamptz NOT NULL,
    by text,
    note text,
    depth depth,  -- how deep the leak was by then; null if it has none, or that is not known
    PRIMARY KEY (incident, number)
);

INSERT INTO incident_events (incident, event, at, by, note)
SELECT id, event, at, by, note FROM incidents, LATERAL (VALUES
    (1, 'acknowledged', acknowledged_at, acknowledged_by, acknowledged_note),
    (2, 'deepened', deepened_at, NULL, NULL),
    (3, 'resolved', resolved_at, resolved_by, resolved_note)) AS known (place, event, at, by, note)
WHERE at IS NOT NULL ORDER BY id, place;

CREATE OR REPLACE FUNCTION incident_document(incident incidents, most_names integer) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    of_id bigint := incident.id;
BEGIN
    RETURN json_build_object(
        'id', of_id, 'environment', incident.environment, 'verdict', incident.verdict,
        'check', nullif(incident.check_id, ''),
        'state', CASE WHEN incident.resolved_at IS NOT NULL THEN 'resolved'
                      WHEN incident.acknowledged_at IS NULL OR incident.deepened_at IS NOT NULL THEN 'open'
                      ELSE 'acknowledged' END,
        'finding', incident.finding, 'depth', incident.depth,
        'ports', ARRAY(SELECT lower(one)::text || CASE WHEN upper(one) > lower(one) + 1
                                                       THEN '-' || upper(one) - 1 ELSE '' END
                       FROM unnest(incident.ports) one LIMIT most_names),
        'port_count', (SELECT coalesce(sum(upper(one) - lower(one)), 0) FROM unnest(incident.ports) one),
        'reason', incident.reason, 'fix', incident.fix,
        'first_seen', rfc3339(incident.first_seen), 'last_seen', rfc3339(incident.last_seen),
        'runs', incident.runs, 'first_run', incident.first_run, 'last_run', incident.last_run,
        'sealed_runs_since', incident.sealed_runs,
        'boxes', ARRAY(SELECT name FROM incident_places place
                       WHERE place.incident = of_id AND kind = 'box' ORDER BY name LIMIT most_names),
        'boxes_left_out', greatest(incident.boxes - most_names, 0),
        'addresses', ARRAY(SELECT name FROM incident_places place
                           WHERE place.incident = of_id AND kind = 'address' ORDER BY name LIMIT most_names),
        'addresses_left_out', greatest(incident.addresses - most_names, 0),
        'acknowledged', CASE WHEN incident.acknowledged_at IS NOT NULL THEN json_build_object(
            'by', incident.acknowledged_by, 'at', rfc3339(incident.acknowledged_at),
            'note', incident.acknowledged_note) END,
        'deepened_at', rfc3339(incident.deepened_at),
        'resolved', CASE WHEN incident.resolved_at IS NOT NULL THEN json_build_object(
            'by', incident.resolved_by, 'at', rfc3339(incident.resolved_at),
            'note', incident.resolved_note) END,
        'history', ARRAY(
            SELECT json_build_object('event', event, 'at', rfc3339(at), 'by', by, 'note', note, 'depth', depth)
            FROM (SELECT * FROM incident_events past WHERE past.incident = of_id
                  ORDER BY number DESC LIMIT most_names) latest ORDER BY number),
        'history_left_out', greatest(
            (SELECT count(*) FROM incident_events past WHERE past.incident = of_id) - most_names, 0));
END $$;
