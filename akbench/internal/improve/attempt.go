package improve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

const (
	attemptVersion = 1
	attemptFile    = "attempt.json"
	namePrefix     = "improve-"
	// folderName is that of the attempts in the project's data, and of their patches in its reports.
	folderName = "improvements"
)

// Attempt is what has been decided so far. The runs behind it are in the history.
type Attempt struct {
	Version int `json:"attempt_version"`
	Number  int `json:"number"`
	// Key identifies the request and the plugin's content, so that the same command finds the attempt again.
	Key    string `json:"key"`
	Plugin string `json:"plugin"`
	Agent  string `json:"agent"`
	// Concurrency and TimeoutSeconds are in the experiments' files, which must not change.
	Concurrency    int     `json:"concurrency"`
	TimeoutSeconds float64 `json:"timeout_seconds"`

	Plan  *Plan           `json:"plan"`
	Parts []analysis.Part `json:"parts"`
	// Candidates holds the prunings, and then each of the proposer's tries, also those that were rejected.
	Candidates []*Candidate `json:"candidates"`
	// Chosen names the candidate of the final test.
	Chosen string `json:"chosen,omitempty"`
	// Conclusion is nil until the attempt has ended.
	*Conclusion
}

// Candidate is a changed plugin.
type Candidate struct {
	Name string `json:"name"`
	// Removes holds the factors of the parts that it lacks.
	Removes []string `json:"removes"`
	// Text names the folder of its files, and is empty if it has only servers or modes, or nothing.
	Text     string    `json:"text"`
	Proposal *Proposal `json:"proposal,omitempty"`
	// Success and Cost set it against the original on the learning tasks.
	Success *analysis.Effect `json:"success"`
	Cost    *analysis.Effect `json:"cost"`
}

// Proposal is one run of the proposer.
type Proposal struct {
	Run string `json:"run_uid"`
	// CostUSD holds an estimate for a run that was killed or that has no price.
	CostUSD float64 `json:"cost_usd"`
	// Message is the proposer's own account of its edit.
	Message string `json:"message"`
	// Rejected says why the edit is no candidate.
	Rejected string `json:"rejected,omitempty"`
	Done     bool   `json:"done"`
}

// Name is the start of the ids of the attempt's experiments.
func (a *Attempt) Name() string { return fmt.Sprint(namePrefix, a.Number) }

// SpentUSD adds up what the experiments and the proposer have cost.
func (a *Attempt) SpentUSD() float64 {
	spent := a.Plan.Screen.CostUSD + a.Plan.Choose.CostUSD + a.Plan.Test.CostUSD
	for _, c := range a.Candidates {
		if c.Proposal != nil {
			spent += c.Proposal.CostUSD
		}
	}
	return spent
}

// contenders returns the candidates that may be chosen.
func (a *Attempt) contenders() []*Candidate {
	return slices.DeleteFunc(slices.Clone(a.Candidates), func(c *Candidate) bool {
		return c.Proposal != nil && (!c.Proposal.Done || c.Proposal.Rejected != "")
	})
}

// checked returns the parts that a behaviour check may need. The final test would not notice their loss.
func (a *Attempt) checked() (factors []string) {
	for _, p := range a.Parts {
		if len(p.Checks) > 0 && p.Advice != analysis.Remove {
			factors = append(factors, p.Factor)
		}
	}
	return factors
}

// candidate returns the one of that name, or nil.
func (a *Attempt) candidate(name string) *Candidate {
	if i := slices.IndexFunc(a.Candidates, func(c *Candidate) bool { return c.Name == name }); i >= 0 {
		return a.Candidates[i]
	}
	return nil
}

// attempts is the folder that holds a folder for each attempt.
type attempts string

// lock lets one process at a time work on a project's attempts. Two could otherwise both take the same tasks for fresh.
func (dir attempts) lock() (*flock.Flock, error) {
	if err := os.MkdirAll(string(dir), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(dir), "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = exitcode.New("improve_running", `another "akbench improve" is running in this project`).
			WithHint("wait for it, or stop it with Ctrl-C")
	}
	return lock, err
}

// list returns the attempts, oldest first.
func (dir attempts) list() (all []*Attempt, _ error) {
	entries, err := os.ReadDir(string(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), namePrefix) {
			continue
		}
		a, err := readAttempt(filepath.Join(string(dir), entry.Name(), attemptFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue // it was killed before it had begun
		} else if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	slices.SortFunc(all, func(a, b *Attempt) int { return a.Number - b.Number })
	return all, nil
}

func readAttempt(path string) (*Attempt, error) {
	data, err := textfile.ReadBytes(path, 16*textfile.MiB)
	if err != nil {
		return nil, err
	}
	var a Attempt
	err = json.Unmarshal(data, &a)
	switch {
	case a.Version > attemptVersion:
		return nil, exitcode.New("attempt_too_new", "%s has version %d, and this akbench reads up to %d", path,
			a.Version, attemptVersion).WithHint("upgrade akbench")
	case err != nil || a.Plan == nil || slices.Contains(a.Candidates, nil):
		return nil, exitcode.New("attempt_damaged", "%s is damaged", path).
			WithHint("delete its folder; the attempt's runs stay in the history")
	}
	return &a, nil
}

func (dir attempts) folder(a *Attempt) string { return filepath.Join(string(dir), a.Name()) }

func (dir attempts) save(a *Attempt) error {
	data, err := json.MarshalIndent(a, "", "  ")
	if err := errors.Join(err, os.MkdirAll(dir.folder(a), 0o777)); err != nil {
		return err
	}
	return safefile.Write(filepath.Join(dir.folder(a), attemptFile), append(data, '\n'), 0o666)
}

// nextNumber follows the highest in the folder and in the history, which other machines may share.
func nextNumber(ctx context.Context, earlier []*Attempt, store *history.Store) (highest int, err error) {
	for _, a := range earlier {
		highest = max(highest, a.Number)
	}
	var stored []history.Overview
	if store != nil {
		stored, err = store.Experiments.List(ctx)
	}
	for _, e := range stored {
		var number int
		_, _ = fmt.Sscanf(e.UID, namePrefix+"%d-", &number) // any other uid leaves it 0
		highest = max(highest, number)
	}
	return highest + 1, err
}
