-- The sandbox that the run named in the incident, so that the name can leave with the run.
ALTER TABLE incident_runs ADD COLUMN sandbox text;
