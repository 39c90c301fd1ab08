// Package litter names what programs leave in a project as they run, and can make again.
package litter

import "slices"

// Caches are the files and folders that nothing depends on.
var Caches = []string{".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}

// Installed are the folders that a project's dependencies are installed in.
// A plain "venv" is not among them, since source folders have that name too.
var Installed = []string{"node_modules", ".venv", ".tox", ".nox", ".gradle"}

// IsCache reports whether name, the last part of a path, is one of [Caches].
func IsCache(name string) bool { return slices.Contains(Caches, name) }

// Is reports whether name, the last part of a path, is one of [Caches] or [Installed].
func Is(name string) bool { return IsCache(name) || slices.Contains(Installed, name) }
