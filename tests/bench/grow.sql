-- Adds :runs runs, and 50 times as many sightings, of which a tenth are attributed. Each run is a
-- copy of the run :'model', in one of 50 environments, with three labels. Their ids sort before
-- those of real runs. One in 11 counts as a FAIL, in one of 1,000 open and 1,000 resolved incidents.
SET synchronous_commit = off;
INSERT INTO environments SELECT n, 'grown' || n % 50, n FROM generate_series(1, 50) n
ON CONFLICT DO NOTHING;
SELECT count(*) AS had FROM runs \gset
SELECT take_sighting_ids(50 * :runs) AS first \gset

INSERT INTO runs (id, environment, opened_by, plan, check_ids, labels, is_full, opened_at,
                  window_end, report, barrier, barrier_at, coverage, verdict, revision)
SELECT lpad(n::text, 20, '0'), 'grown' || n % 50, opened_by, plan, check_ids,
       json_build_object('sandbox', 'sb-' || md5(n::text), 'team', 'team' || n % 7, 'fleet', 'all'),
       is_full, timestamptz '2020-01-01' + n * interval '1 minute', window_end, report, barrier,
       barrier_at, coverage, CASE WHEN n % 11 = 0 THEN 'FAIL' ELSE verdict END, revision
FROM runs, generate_series(:had, :had + :runs - 1) n WHERE id = :'model';
INSERT INTO run_labels
SELECT id, list, array_to_string(list, E'\n') FROM runs, label_list(labels) list WHERE list <> '{}'
ON CONFLICT DO NOTHING;

INSERT INTO incidents (environment, verdict, check_id, finding, depth, ports, reason, fix, first_seen,
                       last_seen, runs, first_run, last_run, boxes, addresses, resolved_at)
SELECT 'grown' || n % 50, verdict, 'check' || n / 50, finding, depth, ports, reason, fix, first_seen,
       last_seen, runs, first_run, last_run, 25, 25, CASE WHEN n < 1000 THEN now() END
FROM (SELECT * FROM incidents ORDER BY id LIMIT 1) model, generate_series(0, 1999) n
WHERE NOT EXISTS (SELECT FROM incidents WHERE check_id = 'check0');
INSERT INTO incident_places
SELECT id, kind, CASE kind WHEN 'box' THEN 'box-' || md5(id || ' ' || n)
                           ELSE host(inet '127.16.0.0' + id * 25 + n) END
FROM incidents, generate_series(1, 25) n, unnest('{box,address}'::text[]) kind WHERE boxes = 25
ON CONFLICT DO NOTHING;
INSERT INTO incident_runs
SELECT incidents.id, runs.id, depth, ports, 1 FROM runs JOIN incidents USING (environment, verdict)
WHERE check_id = 'check39' ON CONFLICT DO NOTHING;

INSERT INTO verdicts
SELECT lpad(n::text, 20, '0'), revision, decided_at, document
FROM verdicts, generate_series(:had, :had + :runs - 1) n WHERE run = :'model';

CREATE TEMPORARY VIEW made AS
SELECT :first + n AS id, now() AS stored_at,
       timestamptz '2020-01-01' + (:first + n) * interval '1 second' AS time, n AS seq, 'a' AS node,
       CASE n % 1000 WHEN 1 THEN 'tls' WHEN 2 THEN 'http' ELSE 'dns' END AS protocol,
       inet '127.16.0.0' + n * 7919::bigint % 50021 AS source, md5(n::text) || '.canary.test' AS name,
       json '{"type": "A", "transport": "udp", "family": "ipv4", "source_port": 53000}' AS detail,
       convert_to(md5(n::text) || md5('raw'), 'UTF8') AS raw
FROM generate_series(0, 50 * :runs - 1) n;

INSERT INTO unattributed_sightings SELECT * FROM made WHERE seq % 10 <> 0;
INSERT INTO attributed_sightings
SELECT *, 'grown' || (:had + seq / 50) % 50, lpad((:had + seq / 50)::text, 20, '0'), 'dns'
FROM made WHERE seq % 10 = 0;
INSERT INTO sighting_spans
SELECT 'grown' || :first, id / 20000, min(id), max(id), min(time), max(time) FROM made GROUP BY 2;
VACUUM ANALYZE;
