role: reviewer
description: Use after a change, to find defects before merging.
model: gpt-5.5
model_tier: premium
allowed_tools: [read, grep, glob, bash]
prompt: agents/reviewer.md
