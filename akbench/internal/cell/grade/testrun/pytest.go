package testrun

import (
	"context"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// pytestHidden is the folder of a copy that pytest's hidden tests go to.
const pytestHidden = "hidden_tests"

// Pytest runs the hidden tests and then the repository's own. In one process,
// their modules and fixtures could clash.
type Pytest struct{ Given []string }

// Command implements Runner.
func (p Pytest) Command() []string { return FirstCommand(p.Given, []string{"python", "-m", "pytest"}) }

// HiddenFolder implements Runner.
func (Pytest) HiddenFolder() string { return pytestHidden }

// NameParts implements Runner.
func (Pytest) NameParts(name string) []string { return Reporting{}.NameParts(name) }

// Run implements Runner.
func (p Pytest) Run(ctx context.Context, t *Shell, files []string, into *Result) error {
	isHidden := func(name string) bool { return strings.HasPrefix(name, pytestHidden+"/") }
	isVisible := func(name string) bool {
		return !isHidden(name) && strings.HasSuffix(name, ".py") && toolchain.IsTest(name)
	}
	var selections []string
	if slices.ContainsFunc(files, isHidden) {
		selections = append(selections, pytestHidden)
	}
	if slices.ContainsFunc(files, isVisible) {
		selections = append(selections, "--ignore="+pytestHidden)
	}
	for _, selection := range selections {
		command := slices.Concat(p.Command(), PytestOptions, []string{selection})
		if err := (Reporting{command}).Run(ctx, t, files, into); err != nil || into.Ended.Exceeded != "" {
			return err
		}
	}
	return nil
}

// PytestOptions make pytest report every test that it can run, under names that
// do not depend on where the copy is.
var PytestOptions = []string{
	"-q", "-p", "no:cacheprovider", "--rootdir=.", "--continue-on-collection-errors", "--maxfail=0",
	"--junitxml=" + ReportPlaceholder,
}
