package testrun

import (
	"strings"
	"testing"
)

func TestLastLinesHoldTheErrorAndNotItsStack(t *testing.T) {
	stack := strings.Repeat("    at async load (/work/node_modules/mocha/lib/load.js:100:20)\n", 10)
	const missing = "Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'dist/a.js'"
	for log, want := range map[string]string{
		"one\ntwo\nthree\nfour\n": "two\nthree\nfour",
		"start\n" + missing + "\n" + stack + "  code: 'ERR_MODULE_NOT_FOUND'\n}\n\nNode.js v22.1.0\n": missing,
		"\n Exception during run: TypeError: no x\r\n" + stack:                                        "Exception during run: TypeError: no x",
		"Traceback:\n  File a\nKeyError: 'x'\n":                                                       "Traceback:\n  File a\nKeyError: 'x'",
		"":                                                                                            "",
	} {
		if got := LastLines([]byte(log)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
