package main

import (
	"os"
	"syscall"
)

// The race detector reads its options only from the environment, which tests
// and agents clear. Without these, a race would not fail a command that is meant
// to fail or is killed, and each command would sleep for a second as it exits.
func init() {
	if os.Getenv("GORACE") == "" {
		self, _ := os.Executable()
		panic(syscall.Exec(self, os.Args, append(os.Environ(), "GORACE=halt_on_error=1 atexit_sleep_ms=0")))
	}
}
