-- +goose Up
-- A comparison needs both of every run, and records are slow to read in bulk.
ALTER TABLE runs ADD COLUMN retried BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN grading_rules INTEGER NOT NULL DEFAULT 1;
ALTER TABLE regrades ADD COLUMN grading_rules INTEGER NOT NULL DEFAULT 1;

-- The two databases share no JSON functions. A record has "retries" only if there
-- were some, and only its own keys follow a line break and two spaces.
UPDATE runs SET retried = TRUE WHERE uid IN (SELECT run_uid FROM records WHERE document LIKE '%,_  "retries": %');

-- The few runs that a comparison must warn of. HasFlaggedRuns repeats these conditions.
CREATE INDEX flagged_records ON records (run_uid) WHERE document LIKE '%"model_fallback"%' OR document LIKE '%"touches_runner"%';
CREATE INDEX flagged_regrades ON regrades (run_uid) WHERE document LIKE '%"touches_runner"%';
