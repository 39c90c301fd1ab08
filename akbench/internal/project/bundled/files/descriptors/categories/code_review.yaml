id: code_review
version: "1.0.0"
title: Code review
description: Find and report the defects in a change.
category:
  enabled: true
  difficulties: [easy, medium, hard]
