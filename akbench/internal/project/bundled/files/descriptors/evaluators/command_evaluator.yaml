id: command_evaluator
version: "1.0.0"
title: Command
description: Runs the task's command on a fresh copy, without hidden tests. Exit status 0 is a pass.
evaluator:
  kind: command
  result_kind: pass_fail
