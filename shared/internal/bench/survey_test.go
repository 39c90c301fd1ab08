//go:build unix

package main

import "testing"

func TestEveryCommandIsTimed(t *testing.T) {
	for _, tool := range []string{"agentrig", "rigmode", "akbench"} {
		if err := checkComplete(tool); err != nil {
			t.Error(err)
		}
	}
}
