# yaml-language-server: $schema=../schemas/role.json
role: triager
description: Scopes a request.
model: gpt-5.4
model_tier: standard
allowed_tools: [read, grep, glob, bash]
prompt: agents/triager.md
