id: new_feature
version: "1.0.0"
title: New feature
description: Add behaviour that a specification describes.
category:
  enabled: true
  difficulties: [easy, medium, hard, expert]
