-- name: add_control_arrivals (prepared)
-- In one order, so that two ingests cannot deadlock.
INSERT INTO control_arrivals AS known (id, number, carrier, source, ports)
SELECT id, number, carrier, source, port_ranges(ports)
FROM json_to_recordset($1) AS arrival (id text, number integer, carrier text, source text, ports json)
ORDER BY 1, 2, 3, 4
ON CONFLICT (id, number, carrier, source) DO UPDATE SET ports = known.ports + excluded.ports;

-- name: control_arrivals
SELECT coalesce(json_agg(json_build_object(
    'number', number, 'carrier', carrier, 'source', source, 'ports', port_list(ports))), '[]')
FROM control_arrivals WHERE id = $1;

-- name: note_launcher (prepared)
UPDATE runs SET has_launcher = true WHERE id = $1 RETURNING plan;

-- name: add_shared_controls
INSERT INTO shared_controls (run, number, id)
SELECT run, number, id FROM json_to_recordset($1) AS shared (run text, number integer, id text)
ON CONFLICT DO NOTHING;

-- name: own_endpoints (prepared)
SELECT coalesce((SELECT announcement -> 'endpoints' FROM nodes WHERE name = $1), '[]');

-- name: note_outside_controls (prepared)
-- In one order, so that two ingests cannot deadlock. A row is rewritten at most once a minute.
WITH expired AS (
    DELETE FROM outside_controls WHERE endpoint IN (
        SELECT endpoint FROM outside_controls
        WHERE arrived_at < now() - interval '2 days' AND NOT $1::jsonb @> jsonb_build_array(endpoint)
        FOR UPDATE SKIP LOCKED))
INSERT INTO outside_controls AS known
SELECT DISTINCT endpoint, now() FROM jsonb_array_elements($1::jsonb) endpoint ORDER BY 1
ON CONFLICT (endpoint) DO UPDATE SET arrived_at = now()
WHERE known.arrived_at NOT BETWEEN now() - interval '1 minute' AND now();

-- name: note_skipped_resolvers
UPDATE controls SET skipped_resolver = true WHERE id = ANY (ARRAY(SELECT json_array_elements_text($1)));

-- name: sources_of_own_hosts (prepared)
-- The latest controls, and not the recent ones, because a shipment may be late.
SELECT coalesce(json_agg(DISTINCT source), '[]')
FROM (SELECT source, from_own_host FROM controls WHERE seen ORDER BY sent_at DESC LIMIT 500) latest
WHERE from_own_host;
