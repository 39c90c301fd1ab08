role: developer
description: Use to implement one scoped task, with tests.
model: claude-opus-4.8
model_tier: premium
allowed_tools: [read, grep, glob, edit, write, bash]
prompt: agents/developer.md
