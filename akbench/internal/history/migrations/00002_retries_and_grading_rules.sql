-- +goose Up
-- A comparison needs both of every run, and records are slow to read in bulk.
ALTER TABLE runs ADD COLUMN retried BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN grading_rules INTEGER NOT NULL DEFAULT 1;
ALTER TABLE regrades ADD COLUMN grading_rules INTEGER NOT NULL DEFAULT 1;

-- The two databases share no JSON functions. A record has "retries" only if there
-- were some, and only its own keys follow a line break and two spaces.
UPDATE runs SET retried = TRUE WHERE uid IN (SELECT run_uid FROM records WHERE document LIKE '%,_  "retries": %');

-- The runs whose whole records a comparison must read. AnyFlagged repeats these conditions.
CREATE INDEX flagged_records ON records (run_uid) WHERE document LIKE '%"model_fallback"%' OR document LIKE '%"touches_runner"%'
    OR document LIKE '%"checks"%';
CREATE INDEX flagged_regrades ON regrades (run_uid) WHERE document LIKE '%"touches_runner"%'
    OR document LIKE '%"checks"%';

-- The kind of each failure, by the rules of record.Run.Failure.
ALTER TABLE runs ADD COLUMN failure TEXT NOT NULL DEFAULT '';
ALTER TABLE regrades ADD COLUMN failure TEXT NOT NULL DEFAULT '';
UPDATE runs SET failure = 'timeout' WHERE state = 'timeout';
UPDATE runs SET failure = 'crash' WHERE state = 'failed';
UPDATE runs SET failure = CASE
    WHEN uid NOT IN (SELECT run_uid FROM records WHERE document LIKE '%"path": "diff.patch"%') THEN 'no_change'
    WHEN uid IN (SELECT run_uid FROM records WHERE document LIKE '%the tests do not compile or load: %') THEN 'does_not_build'
    WHEN verdict = 'regression' THEN 'broke_other_tests'
    ELSE 'wrong_result'
END WHERE state = 'completed' AND verdict <> 'passed';
UPDATE regrades SET failure = CASE
    WHEN run_uid NOT IN (SELECT run_uid FROM records WHERE document LIKE '%"path": "diff.patch"%') THEN 'no_change'
    WHEN document LIKE '%the tests do not compile or load: %' THEN 'does_not_build'
    WHEN verdict = 'regression' THEN 'broke_other_tests'
    ELSE 'wrong_result'
END WHERE verdict <> 'passed';

-- A report reads the runs of each task together.
CREATE INDEX runs_by_experiment_and_task ON runs (experiment_uid, task_uid, cell, attempt);
