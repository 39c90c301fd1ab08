package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The limits of a file of instances, and of one instance.
const (
	maxInstancesSize = 512 * textfile.MiB
	maxInstances     = 100_000
	maxInstanceSize  = 16 * textfile.MiB
)

// SWEBench is a file of SWE-bench instances, with what they leave to the user.
type SWEBench struct {
	File string
	// Clones are searched for each instance's base commit.
	Clones []*draft.Repo
	draft.Options
	// InImage runs each instance in its own image, which needs neither clones nor options.
	InImage bool
}

type instance struct {
	ID         string          `json:"instance_id"`
	Repo       string          `json:"repo"`
	BaseCommit string          `json:"base_commit"`
	Statement  string          `json:"problem_statement"`
	Patch      string          `json:"patch"`
	TestPatch  string          `json:"test_patch"`
	FailToPass testIDs         `json:"FAIL_TO_PASS"`
	PassToPass testIDs         `json:"PASS_TO_PASS"`
	Difficulty string          `json:"difficulty"`
	Image      string          `json:"image"`
	EvalScript string          `json:"eval_script"`
	LogParser  string          `json:"log_parser"`
	EvalType   string          `json:"eval_type"`
	Pictures   json.RawMessage `json:"image_assets"`
}

// Items lists the instances, which may be JSON lines or one array.
func (s SWEBench) Items() ([]Item, error) {
	text, err := textfile.Read(s.File, maxInstancesSize)
	if err != nil {
		return nil, err
	}
	rows, err := splitRows(text)
	if err != nil {
		return nil, exitcode.New("invalid_instances", "%s: %w", s.File, err).
			WithHint("give JSON lines or a JSON array, with an object for each instance")
	}
	items := make([]Item, len(rows))
	for i, row := range rows {
		var named struct {
			ID string `json:"instance_id"`
		}
		_ = json.Unmarshal([]byte(row), &named) // convert reports what is wrong with the row
		items[i] = Item{cmp.Or(fmt.Sprintf("%.128s", named.ID), fmt.Sprint("row ", i+1)),
			func(ctx context.Context) (task.Draft, []string, error) {
				return s.convert(ctx, []byte(row))
			}}
	}
	return items, nil
}

// splitRows returns the values of text, and in place of a list its items.
func splitRows(text string) (rows []string, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	for inList := false; ; {
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\n")
		switch {
		case rest == "" && !inList && rows == nil:
			return nil, errors.New("there are no instances")
		case rest == "" && !inList:
			return rows, nil
		case inList && strings.HasPrefix(rest, "]"), !inList && rest[0] == '[':
			_, err = decoder.Token()
			inList = !inList
		case len(rows) == maxInstances:
			return nil, fmt.Errorf("there are more instances than the limit of %d", maxInstances)
		default:
			var row json.RawMessage
			err = decoder.Decode(&row)
			end := int(decoder.InputOffset())
			rows = append(rows, text[end-len(row):end]) // no copy: the file may be large
		}
		if err != nil {
			start := len(text) - len(strings.TrimLeft(rest, ", \t\n"))
			return nil, fmt.Errorf("the value that starts on line %d: %w", 1+strings.Count(text[:start], "\n"), err)
		}
	}
}

func parseInstance(row []byte) (in instance, err error) {
	if len(row) > maxInstanceSize {
		return in, fmt.Errorf("the row has %s, and the limit is %s", textfile.Size(int64(len(row))),
			textfile.Size(maxInstanceSize))
	}
	if err := json.Unmarshal(row, &in); err != nil {
		return in, err
	}
	for _, field := range [][2]string{
		{"instance_id", in.ID}, {"base_commit", in.BaseCommit}, {"problem_statement", in.Statement},
		{"patch", in.Patch}, {"test_patch", in.TestPatch},
	} {
		if strings.TrimSpace(field[1]) == "" {
			return in, fmt.Errorf("%s is missing or empty", field[0])
		}
	}
	switch {
	case len(in.FailToPass) == 0:
		return in, errors.New("FAIL_TO_PASS is empty, so nothing tells a solution from none")
	case in.EvalType == "fail_only":
		return in, errors.New("under eval_type fail_only, a test that never ran would count as passed")
	case strings.Contains(string(in.Pictures), "http"):
		return in, errors.New("the task needs pictures, and an agent gets only text")
	}
	return in, nil
}

func (s SWEBench) convert(ctx context.Context, row []byte) (d task.Draft, notes []string, err error) {
	in, err := parseInstance(row)
	if err != nil {
		return d, nil, exitcode.New("invalid_instance", "%w", err).WithHint("correct the row, or leave it out")
	}
	if s.InImage {
		d, err = in.inImage()
	} else {
		d, err = s.draft(ctx, in)
	}
	if err != nil {
		return d, nil, err
	}
	title, _, _ := strings.Cut(strings.TrimSpace(in.Statement), "\n")
	d.Header = descriptor.Header{ID: in.ID, Version: version, Title: output.Clip(strings.TrimSpace(title), 120)}
	// The prompt stays as published, or results would not compare with others'.
	d.Statement, d.Category, d.Notes = in.Statement, "bug_fix", "Imported from "+manifest.Bytes(row)+"."
	d.Difficulty = cmp.Or(map[string]descriptor.Difficulty{
		"<15 min fix": "easy", "1-4 hours": "hard", ">4 hours": "expert",
	}[in.Difficulty], "medium")
	d.Provenance = &task.Provenance{
		Source: "SWE-bench instances: " + filepath.Base(s.File), Commit: cmp.Or(d.Repository.Ref, in.BaseCommit),
		License: "that of " + cmp.Or(in.Repo, "the repository"),
		Credit:  "SWE-bench, and the contributors to " + cmp.Or(in.Repo, "the repository"),
	}
	if s.InImage {
		return d, nil, nil
	}
	if d.RequiredTests = reportedNames(slices.Concat(in.FailToPass, in.PassToPass),
		d.Repository.Subdir); d.RequiredTests == nil {
		notes = append(notes,
			"the test ids are in a style that cannot be matched, so every test that the reference passes is "+
				"required instead")
	}
	if in.Image != "" || in.EvalScript != "" {
		notes = append(notes,
			"without --image, the container image and eval_script are not used; the setup and the test command stand "+
				"in for them")
	}
	return d, notes, nil
}

func (s SWEBench) draft(ctx context.Context, in instance) (d task.Draft, err error) {
	var base string
	i := slices.IndexFunc(s.Clones, func(clone *draft.Repo) bool {
		base, err = clone.Resolve(ctx, in.BaseCommit)
		return err == nil
	})
	if i < 0 {
		return d, exitcode.New("unknown_commit", "no clone has the commit %.40s", in.BaseCommit).
			WithHint("give a full clone of %s with --repo", cmp.Or(in.Repo, "its repository"))
	}
	clone := s.Clones[i]
	withTests, err := clone.Patched(ctx, base, []byte(in.TestPatch))
	if err != nil {
		return d, fmt.Errorf("test_patch: %w", err)
	}
	tests, err := clone.Between(ctx, base, withTests)
	if err != nil {
		return d, err
	}
	solved, err := clone.Patched(ctx, withTests, []byte(in.Patch))
	if err != nil {
		return d, fmt.Errorf("patch: %w", err)
	}
	change, err := clone.Change(ctx, base, solved)
	if err != nil {
		return d, err
	}
	options := s.Options
	options.IsHidden = func(c workspace.Change) bool {
		return slices.ContainsFunc(tests, func(test workspace.Change) bool { return test.Path == c.Path })
	}
	for _, id := range slices.Concat(in.FailToPass, in.PassToPass) {
		if file, _, ok := strings.Cut(id, ".py::"); ok {
			options.AlsoRun = append(options.AlsoRun, file+".py")
		}
	}
	return change.Draft("", options)
}
