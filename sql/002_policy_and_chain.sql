CREATE TABLE policies (
    environment text NOT NULL REFERENCES environments (name),
    version integer NOT NULL,
    bytes bytea NOT NULL,  -- the file, as it was given
    sha256 text NOT NULL,
    every interval,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (environment, version)
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'rows of % never change', TG_TABLE_NAME;
END $$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE ON policies EXECUTE FUNCTION refuse_change();

-- Each environment with its latest policy, and the time by which it needs its next full run.
CREATE VIEW schedules AS
    SELECT name AS environment, version, policy.sha256, every, last_full_run,
           coalesce(last_full_run, policy.created_at) + every AS due_at
    FROM environments
    LEFT JOIN LATERAL (
        SELECT * FROM policies WHERE environment = name ORDER BY version DESC LIMIT 1) policy ON true
    LEFT JOIN LATERAL (
        SELECT max(window_end) AS last_full_run FROM runs
        WHERE environment = name AND is_full AND verdict IN ('PARTIAL', 'FAIL')) latest ON true;

-- The check numbers of standing tokens, which must mean the same in every plan.
CREATE TABLE standing_checks (
    number smallint PRIMARY KEY,
    id text NOT NULL UNIQUE,
    by_name boolean NOT NULL DEFAULT false  -- a policy may tolerate its look-ups
);
INSERT INTO standing_checks VALUES (0, 'standing');

-- Its columns are those of Link (correlator/audit/chain.hpp).
CREATE TABLE chain (
    position bigint PRIMARY KEY,
    kind text NOT NULL,
    run text COLLATE "C" NOT NULL,
    first bigint NOT NULL,
    last bigint NOT NULL,
    at bigint NOT NULL,
    rows bigint NOT NULL,
    digest text NOT NULL,
    hash text NOT NULL,
    key text NOT NULL,
    signature text NOT NULL
);
CREATE INDEX ON chain (at) WHERE kind = 'retention';
