id: bug_fix
version: "1.0.0"
title: Bug fix
description: Find and repair a defect from a report of its symptom.
category:
  enabled: true
  difficulties: [easy, medium, hard, expert]
