# yaml-language-server: $schema=../schemas/role.json
role: reviewer
description: Finds defects in a change.
model: gpt-5.5
model_tier: premium
allowed_tools: [read, grep, glob, bash]
prompt: agents/reviewer.md
