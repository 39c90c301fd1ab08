package toolchain

import "slices"

// Caches are the files and folders that tools leave behind and nothing depends on.
var Caches = []string{".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}

// DependencyFolders are where a project's dependencies are installed.
// A plain "venv" is not among them, since source folders have that name too.
var DependencyFolders = []string{"node_modules", ".venv", ".tox", ".nox", ".gradle"}

// IsCache reports whether name, the last part of a path, is one of [Caches].
func IsCache(name string) bool { return slices.Contains(Caches, name) }

// IsArtifact reports whether name, the last part of a path, is one of [Caches] or [DependencyFolders].
func IsArtifact(name string) bool { return IsCache(name) || slices.Contains(DependencyFolders, name) }
