package descriptor

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// A Check is one rule about how an agent works, which can be judged without a model.
type Check struct {
	Name      string     `json:"name" check:"required" doc:"Checks of one name share a rate, across tasks."`
	Advisory  bool       `json:"advisory,omitempty" doc:"With true, the check gets its rate but has no say in the verdict."`
	WrittenBy string     `json:"written_by,omitempty" choices:"model" doc:"Marks a check that a model drafted, here and in the results."`
	Rule      string     `json:"rule,omitempty" doc:"The instruction that it checks. For readers only."`
	When      *Condition `json:"when,omitempty" doc:"The check applies only to runs of which this holds."`
	Condition
}

const maxPattern = 1000

// ModelWritten is the WrittenBy of a check that a model drafted.
const ModelWritten = "model"

// A Condition holds of a run if all that it states does.
type Condition struct {
	Ran           Pattern       `json:"ran,omitempty" doc:"A regular expression for the first words of a command that the agent ran."`
	NotRan        Pattern       `json:"not_ran,omitempty" doc:"The same, for a command that it never ran."`
	InOrder       []Pattern     `json:"in_order,omitempty" doc:"Commands that it ran in this order, with any others between them."`
	Touched       yamlfile.List `json:"touched,omitempty" doc:"Globs, of which one matches a file in the diff."`
	NotTouched    yamlfile.List `json:"not_touched,omitempty" doc:"Globs that match no file in the diff."`
	DiffMatches   Pattern       `json:"diff_matches,omitempty" doc:"A regular expression that matches a line which the diff adds."`
	DiffLacks     Pattern       `json:"diff_lacks,omitempty" doc:"One that matches no such line."`
	In            yamlfile.List `json:"in,omitempty" doc:"Globs of the files that diff_matches and diff_lacks read; all by default."`
	AnswerMatches Pattern       `json:"answer_matches,omitempty" doc:"A regular expression that matches within the agent's final message."`
	AnswerLacks   Pattern       `json:"answer_lacks,omitempty" doc:"One that does not."`
}

// Pattern is a regular expression.
type Pattern string

// Compile leaves out the line break with which YAML ends a block of text. The result is for text in Unicode's composed form.
func (p Pattern) Compile() (*regexp.Regexp, error) {
	switch {
	case len(p) > maxPattern:
		return nil, fmt.Errorf("a pattern has %d bytes, and the limit is %d", len(p), maxPattern)
	case strings.Contains(string(p), "\b"):
		return nil, fmt.Errorf(`in double quotes, \b is a backspace: put the pattern %q in single quotes`, p)
	}
	return regexp.Compile(norm.NFC.String(p.trimmed()))
}

func (p Pattern) trimmed() string { return strings.TrimRight(string(p), "\n") }

// ReadsCommands reports whether c asks what the agent ran.
func (c *Condition) ReadsCommands() bool {
	return c != nil && (c.Ran != "" || c.NotRan != "" || len(c.InOrder) > 0)
}

// ReadsAnswer reports whether c asks what the agent said last.
func (c *Condition) ReadsAnswer() bool {
	return c != nil && (c.AnswerMatches != "" || c.AnswerLacks != "")
}

// Validate refuses a condition that is malformed, or that every run would meet.
func (c *Condition) Validate() error {
	readsLines := c.DiffMatches != "" || c.DiffLacks != ""
	switch {
	case len(c.In) > 0 && !readsLines:
		return errors.New("in needs diff_matches or diff_lacks")
	case !c.ReadsCommands() && !c.ReadsAnswer() && !readsLines && len(c.Touched)+len(c.NotTouched) == 0:
		return errors.New("nothing is checked: give ran, not_ran, in_order, touched, not_touched, diff_matches, " +
			"diff_lacks, answer_matches or answer_lacks")
	case strings.Contains(c.DiffMatches.trimmed()+c.DiffLacks.trimmed(), "\n"):
		return errors.New("diff_matches and diff_lacks read one line at a time, so their pattern cannot hold a line break")
	case len(c.InOrder) == 1 || slices.Contains(c.InOrder, ""):
		return errors.New("in_order needs two commands or more, none of them empty")
	}
	patterns := []Pattern{c.Ran, c.NotRan, c.DiffMatches, c.DiffLacks, c.AnswerMatches, c.AnswerLacks}
	for _, pattern := range slices.Concat(patterns, c.InOrder) {
		if _, err := pattern.Compile(); err != nil {
			return err
		}
	}
	return cmp.Or(glob.Check(c.Touched), glob.Check(c.NotTouched), glob.Check(c.In))
}

// DistinctChecks refuses two checks of one name, which would count a run twice.
func DistinctChecks(checks []Check) error {
	named := map[string]bool{}
	for _, check := range checks {
		if named[check.Name] {
			return fmt.Errorf("two checks are named %q", check.Name)
		}
		named[check.Name] = true
	}
	return nil
}
