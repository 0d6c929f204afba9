-- An incident is for a cause, and `check_id` is the check that shows it best. One that was opened for a
-- check has no cause until that check fails again.
ALTER TABLE incidents
    ADD COLUMN cause text NOT NULL DEFAULT '',
    ADD COLUMN summary text NOT NULL DEFAULT '',
    ADD COLUMN checks text[] NOT NULL DEFAULT '{}',
    ADD COLUMN sandboxes integer NOT NULL DEFAULT 0;  -- counts its places of the last two kinds
UPDATE incidents SET checks = ARRAY[check_id] WHERE check_id <> '';
UPDATE incidents SET cause = 'declaration' WHERE check_id = '' AND verdict = 'FAIL';

DROP INDEX incidents_environment_verdict_check_id_idx;
CREATE UNIQUE INDEX ON incidents (environment, verdict, cause, (CASE WHEN cause = '' THEN check_id ELSE '' END))
    WHERE resolved_at IS NULL;

-- A `sandbox` is named by a run's labels, and a `host` by the host name that the probe saw.
ALTER TABLE incident_places DROP CONSTRAINT incident_places_kind_check,
    ADD CHECK (kind IN ('box', 'address', 'sandbox', 'host'));

CREATE OR REPLACE FUNCTION incident_document(incident incidents, most_names integer) RETURNS json
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    of_id bigint := incident.id;
BEGIN
    RETURN json_build_object(
        'id', of_id, 'environment', incident.environment, 'verdict', incident.verdict,
        'cause', nullif(incident.cause, ''), 'summary', nullif(incident.summary, ''),
        'check', nullif(incident.check_id, ''), 'checks', incident.checks,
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
        'sandboxes', ARRAY(SELECT name FROM incident_places place
                           WHERE place.incident = of_id AND kind IN ('sandbox', 'host')
                           ORDER BY name LIMIT most_names),
        'sandboxes_left_out', greatest(incident.sandboxes - most_names, 0),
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
