id: test_log_evaluator
version: "1.0.0"
title: A verifier's test log
description: Reads the tests that the verifier of a task in an image prints, by SWE-bench's rules.
evaluator:
  kind: test_log
  result_kind: pass_fail
