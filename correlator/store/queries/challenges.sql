-- name: add_challenge
WITH expired AS (DELETE FROM challenges WHERE expires_at < now() AND (name, value) <> ($1, $2))
INSERT INTO challenges VALUES ($1, $2, now() + interval '1 hour')
ON CONFLICT (name, value) DO UPDATE SET expires_at = excluded.expires_at;

-- name: remove_challenge
DELETE FROM challenges WHERE name = $1 AND value = $2;

-- name: nodes_without_challenge
-- Those that may answer for the zone $3 and have not said that they serve the value.
SELECT coalesce(json_agg(name ORDER BY name), '[]') FROM node_states
WHERE state IN ('up', 'silent')
  AND announcement -> 'zones' @> jsonb_build_array(jsonb_build_object('name', $3::text))
  AND NOT coalesce(status -> 'challenges', '[]')
      @> jsonb_build_array(jsonb_build_object('name', $1::text, 'value', $2::text));
