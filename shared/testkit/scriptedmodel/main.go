// Scriptedmodel runs a command with the pinned agent clients pointed at a
// scripted model, in a network namespace that has only loopback.
//
//	scriptedmodel SCRIPT.json HOME [NAME=VALUE...] COMMAND [ARGUMENT...]
//
// The command inherits no variables. The script is a list of rules, of which
// the first whose texts are all in the request is played:
//
//	[{"when": ["fix the parser"], "steps": [{"shell": "make fix"}, {"say": "Fixed."}]},
//	 {"steps": [{"say": "I could not do it."}]}]
//
// A rule may also name a "protocol" or a "model" that the request must have.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

type rule struct {
	When     []string           `json:"when"`
	Protocol agenttest.Protocol `json:"protocol"`
	Model    string             `json:"model"`
	Steps    []agenttest.Step   `json:"steps"`
}

func (r rule) matches(request agenttest.Request) bool {
	missing := func(text string) bool { return request.Count(text) == 0 }
	return len(r.Steps) > 0 && !slices.ContainsFunc(r.When, missing) &&
		(r.Protocol == "" || r.Protocol == request.Protocol) && (r.Model == "" || r.Model == request.Model)
}

func main() {
	agenttest.Isolate()
	err := run(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "scriptedmodel:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errors.New("usage: scriptedmodel SCRIPT.json HOME [NAME=VALUE...] COMMAND [ARGUMENT...]")
	}
	script, err := load(args[0])
	if err != nil {
		return err
	}
	model := agenttest.Start(script)
	defer model.Close()
	cmd := exec.Command("env", args[2:]...)
	if cmd.Env, err = model.Environ(args[1]); err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func load(path string) (agenttest.Script, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var rules []rule
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&rules); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return func(request agenttest.Request) agenttest.Step {
		for _, r := range rules {
			if r.matches(request) {
				return agenttest.Steps(r.Steps...)(request)
			}
		}
		return agenttest.Say("The script has no rule for this request.")
	}, nil
}
