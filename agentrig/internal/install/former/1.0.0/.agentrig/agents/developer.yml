# yaml-language-server: $schema=../schemas/role.json
role: developer
description: Implements one task.
model: claude-opus-4.8
model_tier: premium
allowed_tools: [read, grep, glob, edit, write, bash]
prompt: agents/developer.md
