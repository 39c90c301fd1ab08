id: testing
version: "1.0.0"
title: Testing
description: Write tests that catch defects.
category:
  enabled: true
  difficulties: [easy, medium, hard]
