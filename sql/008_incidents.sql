ALTER TABLE environments ADD COLUMN archived_at timestamptz;

-- Of a policy that was signed. The signature is Ed25519's of `bytes`, and the signer is a key's id.
ALTER TABLE policies ADD COLUMN signer text, ADD COLUMN signature bytea, ADD COLUMN serial bigint;

ALTER TABLE runs ADD COLUMN cancelled_by text,  -- the name of a key
                 ADD COLUMN has_waived_leak boolean NOT NULL DEFAULT false;
CREATE INDEX ON runs (verdict, id);
CREATE INDEX ON runs (opened_at);
-- A search by time reads this, and not the runs' wide rows.
CREATE INDEX ON runs (id) INCLUDE (environment, opened_at);
CREATE INDEX ON runs (environment, id) WHERE is_full AND verdict IS NOT NULL;

-- With a constant, it is one too, and so the planner can tell a rare label from a common one.
CREATE FUNCTION texts(list json) RETURNS text[] LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT json_array_elements_text(list));

-- Each as KEY=VALUE.
CREATE FUNCTION label_list(labels json) RETURNS text[] LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT key || '=' || value FROM json_each_text(labels));

-- Of the runs that have any, in rows that are narrow enough to read them all.
CREATE TABLE run_labels (
    run text COLLATE "C" PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    labels text[] COLLATE "C" NOT NULL,
    lines text COLLATE "C" NOT NULL  -- the same, one a line, with ASCII in lower case
);
INSERT INTO run_labels
SELECT id, list, lower(array_to_string(list, E'\n') COLLATE "C")
FROM runs, label_list(labels) list WHERE list <> '{}';
CREATE INDEX ON run_labels USING gin (labels);

-- From the shallowest, so that they compare.
CREATE TYPE depth AS ENUM ('dns', 'icmp', 'udp', 'tcp', 'tls', 'http');

-- A sum of Faults (common/model/faults.hpp). Its reason and fix are the latest of the deepest.
CREATE TABLE incidents (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    environment text NOT NULL REFERENCES environments (name),
    verdict text NOT NULL CHECK (verdict IN ('FAIL', 'UNRESOLVED')),
    check_id text NOT NULL,
    finding text,
    depth depth,
    ports int4multirange NOT NULL,
    reason text NOT NULL,
    fix text NOT NULL,
    first_seen timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    runs bigint NOT NULL,
    first_run text NOT NULL,
    last_run text NOT NULL,
    sealed_runs bigint NOT NULL DEFAULT 0,  -- since it was last seen
    boxes integer NOT NULL DEFAULT 0,       -- these two count its places
    addresses integer NOT NULL DEFAULT 0,
    acknowledged_at timestamptz,
    acknowledged_by text,
    acknowledged_note text,
    deepened_at timestamptz,                -- since it was acknowledged
    resolved_at timestamptz,
    resolved_by text,
    resolved_note text
);
CREATE UNIQUE INDEX ON incidents (environment, verdict, check_id) WHERE resolved_at IS NULL;
CREATE INDEX ON incidents (environment, id);

-- With the Extent of each when it last joined.
CREATE TABLE incident_runs (
    incident bigint NOT NULL REFERENCES incidents ON DELETE CASCADE,
    run text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    depth depth,
    ports int4multirange NOT NULL,
    sightings bigint NOT NULL,
    deepenings integer NOT NULL DEFAULT 0,  -- how often it has gone beyond what was attended to
    PRIMARY KEY (incident, run)
);
CREATE INDEX ON incident_runs (run);

-- An incident takes no more of a kind once it has 10,000.
CREATE TABLE incident_places (
    incident bigint NOT NULL REFERENCES incidents ON DELETE CASCADE,
    kind text NOT NULL CHECK (kind IN ('box', 'address')),
    name text COLLATE "C" NOT NULL,
    PRIMARY KEY (incident, kind, name)
);

CREATE FUNCTION incident_document(incident incidents, most_names integer) RETURNS json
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
            'note', incident.resolved_note) END);
END $$;

-- The rest gives incidents to the runs that have failed already.
CREATE TEMPORARY TABLE faults ON COMMIT DROP AS
    SELECT runs.id AS run, environment, coalesce(failed.id, '') AS check_id, finding,
           failed.depth::depth AS depth, port_ranges(open_ports) AS ports,
           coalesce(sightings, 0) AS sightings, source, runs.revision,
           least(coalesce(time, decided_at), decided_at) AS first_seen,
           CASE WHEN opened_by IS NULL THEN decided_at
                ELSE least(coalesce(time, decided_at), decided_at) END AS last_seen
    FROM runs JOIN verdicts ON verdicts.run = runs.id AND verdicts.revision = runs.revision
    LEFT JOIN LATERAL json_to_recordset(document -> 'checks') AS failed (
        id text, effect text, finding text, depth text, open_ports json, sightings bigint,
        source text, time timestamptz) ON effect = 'FAIL'
    WHERE runs.verdict = 'FAIL';

-- A reason is "CHECK, CHECK: what happened. What to do."
INSERT INTO incidents (environment, verdict, check_id, finding, depth, ports, reason, fix, first_seen,
                       last_seen, runs, first_run, last_run)
SELECT environment, 'FAIL', check_id, finding, deepest.depth, total.ports,
       coalesce(parts[1], story, 'The run failed.'),
       coalesce(parts[2], 'The verdict of its last run has the details.'),
       total.first_seen, total.last_seen, total.runs, first_run, last_run
FROM (SELECT environment, check_id, range_agg(ports) AS ports, min(first_seen) AS first_seen,
             max(last_seen) AS last_seen, count(*) AS runs, min(run) AS first_run, max(run) AS last_run
      FROM faults GROUP BY environment, check_id) total
JOIN (SELECT DISTINCT ON (environment, check_id) environment, check_id, finding, depth, run, revision
      FROM faults ORDER BY environment, check_id, depth DESC NULLS LAST, run DESC) deepest
    USING (environment, check_id)
LEFT JOIN LATERAL (
    SELECT CASE WHEN check_id = '' THEN reason ELSE substr(reason, strpos(reason, ': ') + 2) END AS story
    FROM verdicts, json_array_elements_text(document -> 'reasons') reason
    WHERE verdicts.run = deepest.run AND verdicts.revision = deepest.revision
      AND (check_id = '' OR check_id = ANY (string_to_array(split_part(reason, ': ', 1), ', ')))
    LIMIT 1) told ON true,
regexp_match(story, '^(.*?\.) (.+)$') parts
ORDER BY total.first_seen, check_id;

INSERT INTO incident_runs (incident, run, depth, ports, sightings)
SELECT id, run, faults.depth, faults.ports, sightings
FROM faults JOIN incidents USING (environment, check_id);

WITH hit AS (
    SELECT incident, hits.* FROM incident_runs JOIN incidents ON incidents.id = incident
    JOIN runs ON runs.id = run
    JOIN hits ON hits.run = runs.id AND check_ids ->> (number & 32767)::text = check_id
    WHERE incident_runs.depth IS NOT NULL),
place AS (
    SELECT incident, 'box' AS kind, unnest(boxes) AS name FROM hit
    UNION SELECT incident, 'box', jsonb_object_keys(box_sightings) FROM hit
    UNION SELECT incident, 'address', source FROM hit
    UNION SELECT incident, 'address', value ->> 'source' FROM hit, jsonb_each(box_sightings)
    UNION SELECT incidents.id, 'address', host(sighting.source)
          FROM faults JOIN incidents USING (environment, check_id)
          JOIN attributed_sightings sighting USING (run, check_id))
INSERT INTO incident_places
SELECT incident, kind, name
FROM (SELECT *, row_number() OVER (PARTITION BY incident, kind) AS number FROM place) numbered
WHERE number <= 10000;

UPDATE incidents
SET boxes = (SELECT count(*) FROM incident_places WHERE incident = id AND kind = 'box'),
    addresses = (SELECT count(*) FROM incident_places WHERE incident = id AND kind = 'address'),
    sealed_runs = (SELECT count(*) FROM runs
                   WHERE environment = incidents.environment AND is_full AND verdict = 'PARTIAL'
                     AND window_end > last_seen AND opened_at > last_seen);
