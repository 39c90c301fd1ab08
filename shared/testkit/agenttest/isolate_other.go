//go:build !linux

package agenttest

import "os"

// Isolate does nothing here: only Linux has network namespaces, so tests that
// need a client are skipped, unless the machine is declared disposable.
func Isolate() {}

// isolated takes CI's word for a machine that has no login or settings for a
// client to find. sandbox-exec cannot stand in for a namespace, since it does not nest.
func isolated() bool { return os.Getenv("RIGKIT_DISPOSABLE_MACHINE") == "1" }
