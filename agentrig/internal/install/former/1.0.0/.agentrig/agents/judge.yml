# yaml-language-server: $schema=../schemas/role.json
role: judge
description: Scores finished work.
model: claude-opus-4.8
model_tier: premium
allowed_tools: [read, grep, glob, bash]
prompt: agents/judge.md
