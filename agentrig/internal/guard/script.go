package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rigkit-dev/rigkit/shared/shell"
)

const (
	pathMark = "{path}"
	// PathVariable holds the file for a hook's command. As a quoted variable, no name can become shell text.
	PathVariable = "AGENTRIG_PATH"
)

var errPathAsText = errors.New("run: {path} has to be an argument, and here it would be text for a shell; " +
	`pass it after the script, as in sh -c 'wc "$1"' sh {path}`)

// TakesPath reports whether the hook runs once for each file.
func (h Hook) TakesPath() bool { return strings.Contains(h.Run, pathMark) }

// Script parses the hook's command, with PathVariable in the place of each {path}.
func (h Hook) Script() (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(h.Run), "run")
	if err != nil {
		return nil, fmt.Errorf("not a shell command: %w", err)
	}
	replaced := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if passesPathAsScript(node) {
				return false
			}
		case *syntax.ArithmExp, *syntax.ArithmCmd:
			return false
		case *syntax.Redirect:
			return node.Hdoc == nil
		case *syntax.Word:
			node.Parts = withPathVariable(node.Parts, true, &replaced)
		case *syntax.DblQuoted:
			node.Parts = withPathVariable(node.Parts, false, &replaced)
		}
		return true
	})
	if replaced < strings.Count(h.Run, pathMark) {
		return nil, errPathAsText
	}
	return file, nil
}

func withPathVariable(parts []syntax.WordPart, needsQuotes bool, replaced *int) []syntax.WordPart {
	var variable syntax.WordPart = &syntax.ParamExp{Param: &syntax.Lit{Value: PathVariable}}
	if needsQuotes {
		variable = &syntax.DblQuoted{Parts: []syntax.WordPart{variable}}
	}
	var result []syntax.WordPart
	for _, part := range parts {
		if quoted, ok := part.(*syntax.SglQuoted); ok && quoted.Value == pathMark {
			part = &syntax.Lit{Value: pathMark}
		}
		literal, ok := part.(*syntax.Lit)
		if !ok || !strings.Contains(literal.Value, pathMark) {
			result = append(result, part)
			continue
		}
		for i, text := range strings.Split(literal.Value, pathMark) {
			if i > 0 {
				result, *replaced = append(result, variable), *replaced+1
			}
			if text != "" {
				result = append(result, &syntax.Lit{Value: text})
			}
		}
	}
	return result
}

// passesPathAsScript reports whether {path} is part of what eval, or a shell with -c, would parse again.
func passesPathAsScript(call *syntax.CallExpr) bool {
	hasMark := func(word *syntax.Word) bool {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // a builder takes any write
		return strings.Contains(text.String(), pathMark)
	}
	inShell := false
	for i, word := range call.Args {
		text, rest := word.Lit(), call.Args[i+1:]
		if text == "eval" && i == 0 {
			return slices.ContainsFunc(rest, hasMark)
		}
		if inShell && strings.HasPrefix(text, "-") && strings.HasSuffix(text, "c") && len(rest) > 0 {
			return hasMark(rest[0])
		}
		inShell = inShell || shell.IsShell(text)
	}
	return false
}
