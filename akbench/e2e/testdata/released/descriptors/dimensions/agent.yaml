# yaml-language-server: $schema=../../configs/schemas/dimension.json
id: agent
version: "1.0.0"
title: Which agent does the work
dimension:
  type: agent_reference
  source: experiment.agent.id
  controllable: true
