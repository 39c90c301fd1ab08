id: refactoring
version: "1.0.0"
title: Refactoring
description: Change the structure of code and keep its behaviour.
category:
  enabled: true
  difficulties: [easy, medium, hard]
