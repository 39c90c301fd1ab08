id: junit_evaluator
version: "1.0.0"
title: JUnit XML
description: Lays the hidden tests over a fresh copy and runs the task's command, which writes JUnit XML to {report}.
evaluator:
  kind: junit
  result_kind: partial
