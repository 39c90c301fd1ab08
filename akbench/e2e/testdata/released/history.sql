PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE akbench_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO akbench_migrations VALUES(1,0,1,'2027-01-02 15:56:07');
INSERT INTO akbench_migrations VALUES(2,1,1,'2027-01-02 15:56:07');
CREATE TABLE experiments (
    uid         TEXT PRIMARY KEY,
    title       TEXT NOT NULL,
    type        TEXT NOT NULL,
    document    TEXT NOT NULL,
    checksum    TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    planned     INTEGER NOT NULL,
    -- Running totals, so that budgets and progress cost one row to read.
    finished    INTEGER NOT NULL DEFAULT 0,
    passed      INTEGER NOT NULL DEFAULT 0,
    cost        DOUBLE PRECISION NOT NULL DEFAULT 0,
    tokens      BIGINT NOT NULL DEFAULT 0,
    unpriced    INTEGER NOT NULL DEFAULT 0,
    uncounted   INTEGER NOT NULL DEFAULT 0,
    -- What every process that runs the experiment obeys. A limit of 0 is none.
    max_cost    DOUBLE PRECISION NOT NULL DEFAULT 0,
    max_tokens  BIGINT NOT NULL DEFAULT 0,
    unsandboxed BOOLEAN NOT NULL DEFAULT FALSE,
    -- For a distributed experiment: the digest of its order in files, and that order's version.
    work_order  TEXT NOT NULL DEFAULT '',
    protocol    INTEGER NOT NULL DEFAULT 0,
    halt        TEXT NOT NULL DEFAULT '',
    halt_reason TEXT NOT NULL DEFAULT ''
);
INSERT INTO experiments VALUES('plain@1','plain','configuration','{"title":"plain","type":"configuration","created_at":1798905367736,"description":"","digest":"sha256:85ce425e79b7317ff8fa6b804056ea09133ea135f1d25b6f6b336ad584f969aa","source":"id: plain\nversion: \"1\"\nexperiment:\n  agent: {id: noop}\n  factors: {dimensions: [{id: agent, values: [noop, script]}], baseline: {agent: noop}}\n","seed":3407501120,"repetitions":1,"pinned_descriptors":[{"kind":"dimension","uid":"agent@1.0.0","digest":"sha256:f4ff73799626e1b6424fba937684c833c1129d5e42501d7de15ebde933e48344","payload":{"schema_version":"1.0","id":"agent","version":"1.0.0","title":"Which agent does the work","dimension":{"type":"agent_reference","source":"experiment.agent.id","controllable":true,"observed":true}}},{"kind":"agent","uid":"noop@1.0.0","digest":"sha256:e8b1aa1a2c409a9473bcb1581956efd7d47509a46e3cfb98e01e69fb6e5f8b11","payload":{"schema_version":"1.0","id":"noop","version":"1.0.0","title":"Changes nothing","agent":{"adapter":"noop","execution_type":"process","notes":"It shows that a task is not passed for free."}}},{"kind":"agent","uid":"script@1","digest":"sha256:8c122a3135b1a8e93df69bd63cf9b3f50d7adbbc48e547a101b0e80194ada26e","payload":{"schema_version":"1.0","id":"script","version":"1","agent":{"adapter":"command","command":["sh","-c","echo solved $MY_API_KEY \u003e answer"],"execution_type":"process","env":["MY_API_KEY"],"configuration_schema":{"model":{"type":"string","controllable":true}}}}},{"kind":"evaluator","uid":"command_evaluator@1.0.0","digest":"sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018","payload":{"schema_version":"1.0","id":"command_evaluator","version":"1.0.0","title":"Command","description":"Runs the task''s command on a fresh copy, without hidden tests. Exit status 0 is a pass.","evaluator":{"kind":"command","runs_outside_workspace":true,"result_kind":"pass_fail"}}}]}','sha256:7fc9bcf0a44de74966e0f9edf7184a015eb639bbced3a13f98dd44d00d80a22e',1798905367736,4,2,1,0.0,0,1,2,0.0,0,0,'',0,'','');
INSERT INTO experiments VALUES('screened@1','screened','configuration','{"title":"screened","type":"configuration","created_at":1798905368387,"description":"","digest":"sha256:69aa44abfd05ec2a7294164e5d9249d158bd658b0c3687902ccc2888c0079108","source":"id: screened\nversion: \"1\"\nexperiment:\n  agent: {id: noop}\n  factors: {dimensions: [{id: agent, values: [noop, script]}], baseline: {agent: noop}}\n","seed":526881105,"repetitions":1,"pinned_descriptors":[{"kind":"dimension","uid":"agent@1.0.0","digest":"sha256:f4ff73799626e1b6424fba937684c833c1129d5e42501d7de15ebde933e48344","payload":{"schema_version":"1.0","id":"agent","version":"1.0.0","title":"Which agent does the work","dimension":{"type":"agent_reference","source":"experiment.agent.id","controllable":true,"observed":true}}},{"kind":"agent","uid":"noop@1.0.0","digest":"sha256:e8b1aa1a2c409a9473bcb1581956efd7d47509a46e3cfb98e01e69fb6e5f8b11","payload":{"schema_version":"1.0","id":"noop","version":"1.0.0","title":"Changes nothing","agent":{"adapter":"noop","execution_type":"process","notes":"It shows that a task is not passed for free."}}},{"kind":"agent","uid":"script@1","digest":"sha256:8c122a3135b1a8e93df69bd63cf9b3f50d7adbbc48e547a101b0e80194ada26e","payload":{"schema_version":"1.0","id":"script","version":"1","agent":{"adapter":"command","command":["sh","-c","echo solved $MY_API_KEY \u003e answer"],"execution_type":"process","env":["MY_API_KEY"],"configuration_schema":{"model":{"type":"string","controllable":true}}}}},{"kind":"evaluator","uid":"command_evaluator@1.0.0","digest":"sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018","payload":{"schema_version":"1.0","id":"command_evaluator","version":"1.0.0","title":"Command","description":"Runs the task''s command on a fresh copy, without hidden tests. Exit status 0 is a pass.","evaluator":{"kind":"command","runs_outside_workspace":true,"result_kind":"pass_fail"}}}]}','sha256:dfb18d8f5954d1fd555f8083fdbd2331a125f9719ade090832a13d0e007f91f1',1798905368387,4,2,1,0.0,0,1,2,0.0,0,0,'',0,'','');
CREATE TABLE variants (
    experiment_uid TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    uid            TEXT NOT NULL,
    position       INTEGER NOT NULL,
    document       TEXT NOT NULL,
    checksum       TEXT NOT NULL,
    faults         INTEGER NOT NULL DEFAULT 0, -- runs in a row without a result
    PRIMARY KEY (experiment_uid, uid)
);
INSERT INTO variants VALUES('plain@1','v-960f3890bc5e',0,'{"variant_uid":"v-960f3890bc5e","label":"noop","is_baseline":true,"values":{"agent":"noop"},"agent_id":"noop","agent_config":{},"control":true,"config_hash":"sha256:960f3890bc5ebf7dfe80bd91f6849ec06fd3c6ce880beaca0bbdf56aa4c1bad6"}','sha256:c332ebe30d46fbc357b8fef7e2739f0b42ed156fe6eb6f9da5530b80e076b5a5',0);
INSERT INTO variants VALUES('plain@1','v-0a88b5648bde',1,'{"variant_uid":"v-0a88b5648bde","label":"script","is_baseline":false,"values":{"agent":"script"},"agent_id":"script","agent_config":{},"control":false,"config_hash":"sha256:0a88b5648bde077dfd44995dabe891667b98ff3810e149e09ed148eb3e1e2a08"}','sha256:6c1a835eb0b141593275b333ad825a05140f0badd7f1bbf4264db3a5a4cef058',0);
INSERT INTO variants VALUES('screened@1','v-c658dda7f896',0,'{"variant_uid":"v-c658dda7f896","label":"noop","is_baseline":true,"values":{"agent":"noop"},"agent_id":"noop","agent_config":{},"control":true,"config_hash":"sha256:c658dda7f8966f2f94c2cacb10403ebf885c9cfdb11f4ae6ec915ab9433faca0"}','sha256:aeb406a510125bebba4c59c36b44350c1aba15bc291054917ddbfdaba71b0143',0);
INSERT INTO variants VALUES('screened@1','v-24472653589a',1,'{"variant_uid":"v-24472653589a","label":"script","is_baseline":false,"values":{"agent":"script"},"agent_id":"script","agent_config":{},"control":false,"config_hash":"sha256:24472653589a533acbdcc91a4e39e5c402b84d1bb8785d4317d715c499d79764"}','sha256:362875def27e08f4c2b212aa9744cd7d8107c685f5e14dfc2800c3cbff205f61',0);
CREATE TABLE tasks (
    experiment_uid TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    uid            TEXT NOT NULL,
    digest         TEXT NOT NULL,
    position       INTEGER NOT NULL,
    document       TEXT NOT NULL,
    checksum       TEXT NOT NULL,
    PRIMARY KEY (experiment_uid, uid, digest)
);
INSERT INTO tasks VALUES('plain@1','a@1','sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79',0,'{"task_uid":"a@1","digest":"sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79","title":"","category":"new_feature","difficulty":"easy","prompt":"Implement the answer.","source_digest":"sha256:b105fc2c1ea5b47cf74e119c5d731803a690a1efb63937f053bf26e7111815c3"}','sha256:881d58695345e02756b06b69c8ec0b53741962609f1758b9b2b06dff7d573542');
INSERT INTO tasks VALUES('plain@1','b@1','sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12',1,'{"task_uid":"b@1","digest":"sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12","title":"","category":"new_feature","difficulty":"easy","prompt":"Implement the answer.","source_digest":"sha256:b105fc2c1ea5b47cf74e119c5d731803a690a1efb63937f053bf26e7111815c3"}','sha256:4e15c9341809bba6f581469449f488fcd884b7bd90425697d35e7927feebe68b');
INSERT INTO tasks VALUES('screened@1','a@1','sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79',0,'{"task_uid":"a@1","digest":"sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79","title":"","category":"new_feature","difficulty":"easy","prompt":"Implement the answer.","source_digest":"sha256:b105fc2c1ea5b47cf74e119c5d731803a690a1efb63937f053bf26e7111815c3"}','sha256:881d58695345e02756b06b69c8ec0b53741962609f1758b9b2b06dff7d573542');
INSERT INTO tasks VALUES('screened@1','b@1','sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12',1,'{"task_uid":"b@1","digest":"sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12","title":"","category":"new_feature","difficulty":"easy","prompt":"Implement the answer.","source_digest":"sha256:b105fc2c1ea5b47cf74e119c5d731803a690a1efb63937f053bf26e7111815c3"}','sha256:4e15c9341809bba6f581469449f488fcd884b7bd90425697d35e7927feebe68b');
CREATE TABLE cells (
    experiment_uid TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    position       INTEGER NOT NULL, -- in the planned order, from 0
    task_uid       TEXT NOT NULL,
    variant_uid    TEXT NOT NULL,
    repetition     INTEGER NOT NULL,
    done           BOOLEAN NOT NULL DEFAULT FALSE,
    attempts       INTEGER NOT NULL DEFAULT 0,
    -- The lease: the run in flight, and the worker whose heartbeat keeps it.
    run_uid        TEXT,
    worker_id      TEXT,
    PRIMARY KEY (experiment_uid, position)
);
INSERT INTO cells VALUES('plain@1',0,'a@1','v-0a88b5648bde',1,1,1,NULL,NULL);
INSERT INTO cells VALUES('plain@1',1,'a@1','v-960f3890bc5e',1,1,1,NULL,NULL);
INSERT INTO cells VALUES('plain@1',2,'b@1','v-0a88b5648bde',1,0,0,NULL,NULL);
INSERT INTO cells VALUES('plain@1',3,'b@1','v-960f3890bc5e',1,0,0,NULL,NULL);
INSERT INTO cells VALUES('screened@1',0,'b@1','v-c658dda7f896',1,1,1,NULL,NULL);
INSERT INTO cells VALUES('screened@1',1,'b@1','v-24472653589a',1,1,1,NULL,NULL);
INSERT INTO cells VALUES('screened@1',2,'a@1','v-24472653589a',1,0,0,NULL,NULL);
INSERT INTO cells VALUES('screened@1',3,'a@1','v-c658dda7f896',1,0,0,NULL,NULL);
CREATE TABLE runs (
    uid             TEXT PRIMARY KEY,
    experiment_uid  TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    cell            INTEGER, -- null for a standalone run
    attempt         INTEGER NOT NULL,
    is_result       BOOLEAN NOT NULL,
    task_uid        TEXT NOT NULL,
    task_digest     TEXT NOT NULL,
    variant_uid     TEXT NOT NULL,
    repetition      INTEGER NOT NULL,
    agent_id        TEXT NOT NULL,
    agent_version   TEXT NOT NULL,
    control         BOOLEAN NOT NULL,
    sandbox         TEXT NOT NULL,
    worker          TEXT NOT NULL,
    state           TEXT NOT NULL,
    verdict         TEXT,
    score           DOUBLE PRECISION,
    tests_passed    INTEGER,
    tests_total     INTEGER,
    tokens          BIGINT,
    cost            DOUBLE PRECISION,
    agent_seconds   DOUBLE PRECISION NOT NULL,
    started_at      BIGINT NOT NULL,
    finished_at     BIGINT NOT NULL,
    manifest_digest TEXT NOT NULL,
    record_checksum TEXT NOT NULL
);
INSERT INTO runs VALUES('run-20270102-155607-bc8dac4c','plain@1',0,1,1,'a@1','sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79','v-0a88b5648bde',1,'script','',0,'bubblewrap','bench','completed','passed',1.0,0,0,NULL,NULL,0.032217302000000003214,1798905367780,1798905367856,'sha256:e2ceb2e1d72093635d32d1bae2feed1d06dabb61cffd7d53e48b8d956ae27ea1','sha256:cf9d8a63a163205a13ce786fe2a40067a51623972cf92a7f5598027a270bf93d');
INSERT INTO runs VALUES('run-20270102-155607-06efecdf','plain@1',1,1,1,'a@1','sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79','v-960f3890bc5e',1,'noop','1.0.0',1,'bubblewrap','bench','completed','failed',0.0,0,0,NULL,0.0,5.30999999999999977e-07,1798905367857,1798905367903,'sha256:e4b017bcd242c09a603d8fd4eea0cb5015390a5c3004e92be50f4358d208ae73','sha256:df8c3efd481255e712213434c172f8afdf5d62de709895d6ac374aa4cb4806c0');
INSERT INTO runs VALUES('run-20270102-155608-af82e7e0','screened@1',0,1,1,'b@1','sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12','v-c658dda7f896',1,'noop','1.0.0',1,'bubblewrap','bench','completed','failed',0.0,0,0,NULL,0.0,4.9100000000000004235e-07,1798905368406,1798905368466,'sha256:3339f037848af68420c3c767dfb98cc5339b3ddf43e7749103e778ccf01030ce','sha256:e04e500e04abb05f5563a73dd3ec9a2bfe8feb64d1ed094ae9003df7b9911442');
INSERT INTO runs VALUES('run-20270102-155608-95535e96','screened@1',1,1,1,'b@1','sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12','v-24472653589a',1,'script','',0,'bubblewrap','bench','completed','passed',1.0,0,0,NULL,NULL,0.030789701999999998655,1798905368467,1798905368569,'sha256:80c21714aa0005ab1c1a00fd07e628d8cdc16bb06b735410f297e890b8b8527e','sha256:31f17b5975ca3f2ee0827ece799a357103181cc78aa5e12f165fceb6b01dddf9');
CREATE TABLE records (
    run_uid  TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    document TEXT NOT NULL
);
INSERT INTO records VALUES('run-20270102-155607-bc8dac4c',replace('{\n  "record_version": 1,\n  "run_uid": "run-20270102-155607-bc8dac4c",\n  "experiment_uid": "plain@1",\n  "variant_uid": "v-0a88b5648bde",\n  "repetition": 1,\n  "task_uid": "a@1",\n  "worker": "bench",\n  "agent_id": "script",\n  "agent_version": "",\n  "agent_status": "completed",\n  "agent_parameters": {},\n  "control": false,\n  "requested_model": "",\n  "mode": "direct",\n  "runtime_id": "",\n  "sandbox": "bubblewrap",\n  "network": "none",\n  "session_id": "",\n  "state": "completed",\n  "exit_code": 0,\n  "observations": {\n    "token_usage": null,\n    "tool_call_count": null,\n    "observed_model": "",\n    "cost": {\n      "usd": null,\n      "reason": "the agent reported neither a cost nor its tokens"\n    },\n    "model_call_count": null,\n    "active_seconds": null\n  },\n  "evaluation": {\n    "evaluator_id": "command_evaluator",\n    "evaluator_version": "1.0.0",\n    "verdict": "passed",\n    "score": 1,\n    "passed": 0,\n    "failed": 0,\n    "skipped": 0,\n    "total": 0,\n    "duration_seconds": 0.038581364,\n    "details": "the command exited with status 0"\n  },\n  "started_at": "2027-01-02T15:56:07.780182496Z",\n  "finished_at": "2027-01-02T15:56:07.856192735Z",\n  "timings": {\n    "setup_seconds": 0.000655778,\n    "agent_seconds": 0.032217302,\n    "grading_seconds": 0.038625219\n  },\n  "history": [\n    {\n      "state": "validating",\n      "at": "2027-01-02T15:56:07.780190077Z"\n    },\n    {\n      "state": "creating_workspace",\n      "at": "2027-01-02T15:56:07.780357026Z"\n    },\n    {\n      "state": "executing",\n      "at": "2027-01-02T15:56:07.780843382Z"\n    },\n    {\n      "state": "collecting",\n      "at": "2027-01-02T15:56:07.814890353Z"\n    },\n    {\n      "state": "evaluating",\n      "at": "2027-01-02T15:56:07.815005695Z"\n    },\n    {\n      "state": "completed",\n      "at": "2027-01-02T15:56:07.856191973Z"\n    }\n  ],\n  "manifest": {\n    "experiment_uid": "plain@1",\n    "variant_uid": "v-0a88b5648bde",\n    "config_hash": "sha256:0a88b5648bde077dfd44995dabe891667b98ff3810e149e09ed148eb3e1e2a08",\n    "task": {\n      "uid": "a@1",\n      "version": "1",\n      "digest": "sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79",\n      "category": "new_feature",\n      "difficulty": "easy"\n    },\n    "repository": {\n      "source": "datasets/_sources/tiny",\n      "commit": "0320b9d74512698144df80bad8fffcaf12b8886d"\n    },\n    "agent": {\n      "id": "script",\n      "version": "1",\n      "adapter": "command",\n      "program_version": ""\n    },\n    "runtime": null,\n    "descriptor_digests": {\n      "agent/script@1": "sha256:8c122a3135b1a8e93df69bd63cf9b3f50d7adbbc48e547a101b0e80194ada26e",\n      "evaluator/command_evaluator@1.0.0": "sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018"\n    },\n    "environment": {\n      "os": "linux",\n      "arch": "amd64",\n      "akbench": "devel",\n      "sandbox": "bubblewrap",\n      "network": "none"\n    },\n    "execution_parameters": {\n      "mode": "direct",\n      "timeout_seconds": 1800,\n      "evaluators": [\n        "command_evaluator"\n      ]\n    }\n  },\n  "manifest_digest": "sha256:e2ceb2e1d72093635d32d1bae2feed1d06dabb61cffd7d53e48b8d956ae27ea1",\n  "artifacts": [\n    {\n      "kind": "diff",\n      "path": "diff.patch",\n      "checksum": "sha256:978c7581ede69c551b24e9c4b4b4b3be410bf4845f2faf8ec5c9565758ae7563",\n      "size_bytes": 111\n    },\n    {\n      "kind": "trajectory",\n      "path": "trajectory.json",\n      "checksum": "sha256:cd63de59d90e2a9d37feeffb1b3979762b1d7b83421244657f1246956bb15808",\n      "size_bytes": 343\n    }\n  ]\n}\n','\n',char(10)));
INSERT INTO records VALUES('run-20270102-155607-06efecdf',replace('{\n  "record_version": 1,\n  "run_uid": "run-20270102-155607-06efecdf",\n  "experiment_uid": "plain@1",\n  "variant_uid": "v-960f3890bc5e",\n  "repetition": 1,\n  "task_uid": "a@1",\n  "worker": "bench",\n  "agent_id": "noop",\n  "agent_version": "1.0.0",\n  "agent_status": "completed",\n  "agent_parameters": {},\n  "control": true,\n  "requested_model": "",\n  "mode": "direct",\n  "runtime_id": "",\n  "sandbox": "bubblewrap",\n  "network": "none",\n  "session_id": "",\n  "state": "completed",\n  "exit_code": null,\n  "observations": {\n    "token_usage": null,\n    "tool_call_count": null,\n    "observed_model": "",\n    "cost": {\n      "usd": 0,\n      "source": "no_model"\n    },\n    "model_call_count": null,\n    "active_seconds": null\n  },\n  "evaluation": {\n    "evaluator_id": "command_evaluator",\n    "evaluator_version": "1.0.0",\n    "verdict": "failed",\n    "score": 0,\n    "passed": 0,\n    "failed": 0,\n    "skipped": 0,\n    "total": 0,\n    "duration_seconds": 0.040950862,\n    "details": "the command exited with status 1"\n  },\n  "started_at": "2027-01-02T15:56:07.857162341Z",\n  "finished_at": "2027-01-02T15:56:07.903635449Z",\n  "timings": {\n    "setup_seconds": 0.000797639,\n    "agent_seconds": 5.31e-7,\n    "grading_seconds": 0.040961147\n  },\n  "history": [\n    {\n      "state": "validating",\n      "at": "2027-01-02T15:56:07.857165015Z"\n    },\n    {\n      "state": "creating_workspace",\n      "at": "2027-01-02T15:56:07.857252505Z"\n    },\n    {\n      "state": "executing",\n      "at": "2027-01-02T15:56:07.857962564Z"\n    },\n    {\n      "state": "collecting",\n      "at": "2027-01-02T15:56:07.857995103Z"\n    },\n    {\n      "state": "evaluating",\n      "at": "2027-01-02T15:56:07.858035012Z"\n    },\n    {\n      "state": "completed",\n      "at": "2027-01-02T15:56:07.903635038Z"\n    }\n  ],\n  "manifest": {\n    "experiment_uid": "plain@1",\n    "variant_uid": "v-960f3890bc5e",\n    "config_hash": "sha256:960f3890bc5ebf7dfe80bd91f6849ec06fd3c6ce880beaca0bbdf56aa4c1bad6",\n    "task": {\n      "uid": "a@1",\n      "version": "1",\n      "digest": "sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79",\n      "category": "new_feature",\n      "difficulty": "easy"\n    },\n    "repository": {\n      "source": "datasets/_sources/tiny",\n      "commit": "0320b9d74512698144df80bad8fffcaf12b8886d"\n    },\n    "agent": {\n      "id": "noop",\n      "version": "1.0.0",\n      "adapter": "noop",\n      "program_version": "1.0.0"\n    },\n    "runtime": null,\n    "descriptor_digests": {\n      "agent/noop@1.0.0": "sha256:e8b1aa1a2c409a9473bcb1581956efd7d47509a46e3cfb98e01e69fb6e5f8b11",\n      "evaluator/command_evaluator@1.0.0": "sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018"\n    },\n    "environment": {\n      "os": "linux",\n      "arch": "amd64",\n      "akbench": "devel",\n      "sandbox": "bubblewrap",\n      "network": "none"\n    },\n    "execution_parameters": {\n      "mode": "direct",\n      "timeout_seconds": 1800,\n      "evaluators": [\n        "command_evaluator"\n      ]\n    }\n  },\n  "manifest_digest": "sha256:e4b017bcd242c09a603d8fd4eea0cb5015390a5c3004e92be50f4358d208ae73",\n  "artifacts": [\n    {\n      "kind": "last_message",\n      "path": "last_message.txt",\n      "checksum": "sha256:c7be8e455fa09285a043e07fba33dc3246c5b9edafc1d57e99e3f6c9d83f961b",\n      "size_bytes": 16\n    },\n    {\n      "kind": "trajectory",\n      "path": "trajectory.json",\n      "checksum": "sha256:434b363d6e06fb5dca4560f0585f96ce6f2de302e0acbd1c6238c0218427756a",\n      "size_bytes": 488\n    }\n  ]\n}\n','\n',char(10)));
INSERT INTO records VALUES('run-20270102-155608-af82e7e0',replace('{\n  "record_version": 1,\n  "run_uid": "run-20270102-155608-af82e7e0",\n  "experiment_uid": "screened@1",\n  "variant_uid": "v-c658dda7f896",\n  "repetition": 1,\n  "task_uid": "b@1",\n  "worker": "bench",\n  "agent_id": "noop",\n  "agent_version": "1.0.0",\n  "agent_status": "completed",\n  "agent_parameters": {},\n  "control": true,\n  "requested_model": "",\n  "mode": "direct",\n  "runtime_id": "",\n  "sandbox": "bubblewrap",\n  "network": "none",\n  "session_id": "",\n  "state": "completed",\n  "exit_code": null,\n  "observations": {\n    "token_usage": null,\n    "tool_call_count": null,\n    "observed_model": "",\n    "cost": {\n      "usd": 0,\n      "source": "no_model"\n    },\n    "model_call_count": null,\n    "active_seconds": null\n  },\n  "evaluation": {\n    "evaluator_id": "command_evaluator",\n    "evaluator_version": "1.0.0",\n    "verdict": "failed",\n    "score": 0,\n    "passed": 0,\n    "failed": 0,\n    "skipped": 0,\n    "total": 0,\n    "duration_seconds": 0.044403428,\n    "details": "the command exited with status 1"\n  },\n  "started_at": "2027-01-02T15:56:08.406966792Z",\n  "finished_at": "2027-01-02T15:56:08.466075943Z",\n  "timings": {\n    "setup_seconds": 0.002472648,\n    "agent_seconds": 4.91e-7,\n    "grading_seconds": 0.044441524\n  },\n  "history": [\n    {\n      "state": "validating",\n      "at": "2027-01-02T15:56:08.406976046Z"\n    },\n    {\n      "state": "creating_workspace",\n      "at": "2027-01-02T15:56:08.407263875Z"\n    },\n    {\n      "state": "executing",\n      "at": "2027-01-02T15:56:08.409443476Z"\n    },\n    {\n      "state": "collecting",\n      "at": "2027-01-02T15:56:08.409601221Z"\n    },\n    {\n      "state": "evaluating",\n      "at": "2027-01-02T15:56:08.409648672Z"\n    },\n    {\n      "state": "completed",\n      "at": "2027-01-02T15:56:08.466075302Z"\n    }\n  ],\n  "manifest": {\n    "experiment_uid": "screened@1",\n    "variant_uid": "v-c658dda7f896",\n    "config_hash": "sha256:c658dda7f8966f2f94c2cacb10403ebf885c9cfdb11f4ae6ec915ab9433faca0",\n    "task": {\n      "uid": "b@1",\n      "version": "1",\n      "digest": "sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12",\n      "category": "new_feature",\n      "difficulty": "easy"\n    },\n    "repository": {\n      "source": "datasets/_sources/tiny",\n      "commit": "0320b9d74512698144df80bad8fffcaf12b8886d"\n    },\n    "agent": {\n      "id": "noop",\n      "version": "1.0.0",\n      "adapter": "noop",\n      "program_version": "1.0.0"\n    },\n    "runtime": null,\n    "descriptor_digests": {\n      "agent/noop@1.0.0": "sha256:e8b1aa1a2c409a9473bcb1581956efd7d47509a46e3cfb98e01e69fb6e5f8b11",\n      "evaluator/command_evaluator@1.0.0": "sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018"\n    },\n    "environment": {\n      "os": "linux",\n      "arch": "amd64",\n      "akbench": "devel",\n      "sandbox": "bubblewrap",\n      "network": "none"\n    },\n    "execution_parameters": {\n      "mode": "direct",\n      "timeout_seconds": 1800,\n      "evaluators": [\n        "command_evaluator"\n      ]\n    }\n  },\n  "manifest_digest": "sha256:3339f037848af68420c3c767dfb98cc5339b3ddf43e7749103e778ccf01030ce",\n  "artifacts": [\n    {\n      "kind": "last_message",\n      "path": "last_message.txt",\n      "checksum": "sha256:c7be8e455fa09285a043e07fba33dc3246c5b9edafc1d57e99e3f6c9d83f961b",\n      "size_bytes": 16\n    },\n    {\n      "kind": "trajectory",\n      "path": "trajectory.json",\n      "checksum": "sha256:832920d81510224954c94ac376d8e3cf18593ebb549c27fbb9cc775974e832eb",\n      "size_bytes": 488\n    }\n  ]\n}\n','\n',char(10)));
INSERT INTO records VALUES('run-20270102-155608-95535e96',replace('{\n  "record_version": 1,\n  "run_uid": "run-20270102-155608-95535e96",\n  "experiment_uid": "screened@1",\n  "variant_uid": "v-24472653589a",\n  "repetition": 1,\n  "task_uid": "b@1",\n  "worker": "bench",\n  "agent_id": "script",\n  "agent_version": "",\n  "agent_status": "completed",\n  "agent_parameters": {},\n  "control": false,\n  "requested_model": "",\n  "mode": "direct",\n  "runtime_id": "",\n  "sandbox": "bubblewrap",\n  "network": "none",\n  "session_id": "",\n  "state": "completed",\n  "exit_code": 0,\n  "observations": {\n    "token_usage": null,\n    "tool_call_count": null,\n    "observed_model": "",\n    "cost": {\n      "usd": null,\n      "reason": "the agent reported neither a cost nor its tokens"\n    },\n    "model_call_count": null,\n    "active_seconds": null\n  },\n  "evaluation": {\n    "evaluator_id": "command_evaluator",\n    "evaluator_version": "1.0.0",\n    "verdict": "passed",\n    "score": 1,\n    "passed": 0,\n    "failed": 0,\n    "skipped": 0,\n    "total": 0,\n    "duration_seconds": 0.058829023,\n    "details": "the command exited with status 0"\n  },\n  "started_at": "2027-01-02T15:56:08.467219278Z",\n  "finished_at": "2027-01-02T15:56:08.569696637Z",\n  "timings": {\n    "setup_seconds": 0.000461429,\n    "agent_seconds": 0.030789702,\n    "grading_seconds": 0.058847701\n  },\n  "history": [\n    {\n      "state": "validating",\n      "at": "2027-01-02T15:56:08.467221481Z"\n    },\n    {\n      "state": "creating_workspace",\n      "at": "2027-01-02T15:56:08.467312297Z"\n    },\n    {\n      "state": "executing",\n      "at": "2027-01-02T15:56:08.467682929Z"\n    },\n    {\n      "state": "collecting",\n      "at": "2027-01-02T15:56:08.503184089Z"\n    },\n    {\n      "state": "evaluating",\n      "at": "2027-01-02T15:56:08.503326321Z"\n    },\n    {\n      "state": "completed",\n      "at": "2027-01-02T15:56:08.569695846Z"\n    }\n  ],\n  "manifest": {\n    "experiment_uid": "screened@1",\n    "variant_uid": "v-24472653589a",\n    "config_hash": "sha256:24472653589a533acbdcc91a4e39e5c402b84d1bb8785d4317d715c499d79764",\n    "task": {\n      "uid": "b@1",\n      "version": "1",\n      "digest": "sha256:ec11d19d339b035c12b9a3304793a69e9c45a6d9e4e3032ae98f54ed2c3e2d12",\n      "category": "new_feature",\n      "difficulty": "easy"\n    },\n    "repository": {\n      "source": "datasets/_sources/tiny",\n      "commit": "0320b9d74512698144df80bad8fffcaf12b8886d"\n    },\n    "agent": {\n      "id": "script",\n      "version": "1",\n      "adapter": "command",\n      "program_version": ""\n    },\n    "runtime": null,\n    "descriptor_digests": {\n      "agent/script@1": "sha256:8c122a3135b1a8e93df69bd63cf9b3f50d7adbbc48e547a101b0e80194ada26e",\n      "evaluator/command_evaluator@1.0.0": "sha256:859110260758ea61068a5bc29de37d5418ec9ddc1366a7bd283493959304d018"\n    },\n    "environment": {\n      "os": "linux",\n      "arch": "amd64",\n      "akbench": "devel",\n      "sandbox": "bubblewrap",\n      "network": "none"\n    },\n    "execution_parameters": {\n      "mode": "direct",\n      "timeout_seconds": 1800,\n      "evaluators": [\n        "command_evaluator"\n      ]\n    }\n  },\n  "manifest_digest": "sha256:80c21714aa0005ab1c1a00fd07e628d8cdc16bb06b735410f297e890b8b8527e",\n  "artifacts": [\n    {\n      "kind": "diff",\n      "path": "diff.patch",\n      "checksum": "sha256:30b1fe53f5b6c7adefedb4779f83e7e2e2e3eb4db69e3aa545adf8888c258cf1",\n      "size_bytes": 137\n    },\n    {\n      "kind": "trajectory",\n      "path": "trajectory.json",\n      "checksum": "sha256:573f3e5172111185a98739120a2a24aaebe454dc2d460d8899d0d15014f2a0e2",\n      "size_bytes": 343\n    }\n  ]\n}\n','\n',char(10)));
CREATE TABLE regrades (
    run_uid      TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    number       INTEGER NOT NULL, -- from 1
    task_digest  TEXT NOT NULL,
    verdict      TEXT NOT NULL,
    score        DOUBLE PRECISION,
    tests_passed INTEGER NOT NULL,
    tests_total  INTEGER NOT NULL,
    document     TEXT NOT NULL,
    checksum     TEXT NOT NULL,
    PRIMARY KEY (run_uid, number)
);
INSERT INTO regrades VALUES('run-20270102-155607-bc8dac4c',1,'sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79','passed',1.0,0,0,'{"at":"2027-01-02T15:56:08.196135329Z","task_digest":"sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79","evaluation":{"evaluator_id":"command_evaluator","evaluator_version":"1.0.0","verdict":"passed","score":1,"passed":0,"failed":0,"skipped":0,"total":0,"duration_seconds":0.064459601,"details":"the command exited with status 0"}}','sha256:9c041854e87bf8c1ede3f0392eaa47e18a011a1bd0c1cc350576da89dc4c04ac');
INSERT INTO regrades VALUES('run-20270102-155607-06efecdf',1,'sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79','failed',0.0,0,0,'{"at":"2027-01-02T15:56:08.247378007Z","task_digest":"sha256:bfba814f2b49edd7353e3e6ff26ecd726d3f4e936d63bae885127aaed8d0af79","evaluation":{"evaluator_id":"command_evaluator","evaluator_version":"1.0.0","verdict":"failed","score":0,"passed":0,"failed":0,"skipped":0,"total":0,"duration_seconds":0.036403536,"details":"the command exited with status 1"}}','sha256:1c8ef6954751b5ef70f8b536d10348ea2164929152275a6eb239de17702500a1');
CREATE TABLE files (
    experiment_uid TEXT NOT NULL REFERENCES experiments ON DELETE CASCADE,
    run_uid        TEXT NOT NULL,
    name           TEXT NOT NULL,
    chunk          INTEGER NOT NULL,
    data           BYTEA NOT NULL,
    PRIMARY KEY (experiment_uid, run_uid, name, chunk)
);
CREATE TABLE workers (
    id           TEXT PRIMARY KEY,
    document     TEXT NOT NULL,
    heartbeat_at BIGINT NOT NULL
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('akbench_migrations',2);
CREATE INDEX cells_in_flight ON cells (worker_id) WHERE worker_id IS NOT NULL;
CREATE UNIQUE INDEX runs_by_cell ON runs (experiment_uid, cell, attempt);
CREATE UNIQUE INDEX runs_one_result ON runs (experiment_uid, cell) WHERE is_result;
CREATE INDEX runs_by_task ON runs (task_uid);
COMMIT;
