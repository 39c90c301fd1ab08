id: b
version: "1"
description: Implement the answer.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/tiny}
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}
