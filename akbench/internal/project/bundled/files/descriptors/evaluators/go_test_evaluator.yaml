id: go_test_evaluator
version: "1.0.0"
title: Go tests
description: Lays the hidden tests over a fresh copy and runs go test. Every required test must pass, by name.
evaluator:
  kind: go_test
  result_kind: partial
