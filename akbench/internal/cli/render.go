package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// asYAML spells a value as the user would write it in a file.
func asYAML(v any) (string, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return "", err
	}
	data, err = yaml.JSONToYAML(data)
	return string(data), err
}

// failUnless gives the exit status of a result that has already shown its own failure, as an [output.Outcome] too.
func failUnless(ok bool, renderErr error) error {
	if renderErr != nil || ok {
		return renderErr
	}
	return exitcode.Reported(exitcode.Failed)
}

// printProblem shows a problem of one file or task among others.
func printProblem(out *output.Console, root string, problem *output.Problem) {
	message := strings.TrimPrefix(problem.Message, root+"/")
	out.Printf("%s %s\n", output.Red("invalid"), message)
	if problem.Hint != "" {
		out.Printf("        %s\n", output.Dim(problem.Hint))
	}
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

func commaList[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}

// spending says what an experiment has cost, as far as that is known.
func spending(p history.Progress) string {
	switch {
	case p.Unpriced == 0:
		return metrics.Format("usd", &p.Cost) + " spent"
	case p.Cost > 0:
		return "over " + metrics.Format("usd", &p.Cost) + " spent"
	case p.Tokens > 0:
		return metrics.Format("tokens", new(float64(p.Tokens))) + " tokens"
	}
	return "cost unknown"
}
