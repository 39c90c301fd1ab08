package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

const (
	githubTimeout = 20 * time.Second
	itemsPerKind  = "30"
)

// Tasks is the open issues and pull requests that carry a state's label.
type Tasks struct {
	Available bool              `json:"available"`
	Reason    string            `json:"reason,omitempty"` // why not
	ByState   map[string]Column `json:"byState"`

	order []string
}

// A Column is the tasks in one state.
type Column struct {
	State string `json:"-"`
	Label string `json:"label"`
	Items []Item `json:"items"`
}

// An Item is an issue or a pull request.
type Item struct {
	Kind      string   `json:"kind"` // "issue" or "pr"
	Number    int      `json:"number"`
	Title     string   `json:"title"`
	URL       string   `json:"url"`
	Assignees []string `json:"assignees"`
}

// Columns returns the states in the order of the workflow.
func (t Tasks) Columns() []Column {
	var columns []Column
	for _, state := range t.order {
		columns = append(columns, t.ByState[state])
	}
	return columns
}

func noTasks(reason string) Tasks { return Tasks{Reason: reason, ByState: map[string]Column{}} }

// fetchTasks asks GitHub through the user's gh.
func fetchTasks(ctx context.Context, root string, m *source.StateMachine) Tasks {
	states := m.Labelled()
	if len(states) == 0 {
		return noTasks(source.StateMachineFile + " maps no state to a label")
	}
	if _, err := exec.LookPath("gh"); err != nil {
		return noTasks("the GitHub CLI, gh, is not installed")
	}
	ctx, cancel := context.WithTimeout(ctx, githubTimeout)
	defer cancel()
	lists := make([][2][]Item, len(states))
	var group errgroup.Group
	for i, state := range states {
		for j, kind := range []string{"issue", "pr"} {
			group.Go(func() (err error) {
				lists[i][j], err = list(ctx, root, kind, m.Labels.StateMap[state])
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return noTasks(err.Error())
	}
	tasks := Tasks{Available: true, ByState: map[string]Column{}, order: states}
	for i, state := range states {
		tasks.ByState[state] = Column{state, m.Labels.StateMap[state], slices.Concat(lists[i][:]...)}
	}
	return tasks
}

func list(ctx context.Context, root, kind, label string) ([]Item, error) {
	// gh reads this flag as a row of CSV.
	quoted := `"` + strings.ReplaceAll(label, `"`, `""`) + `"`
	cmd := exec.CommandContext(ctx, "gh", kind, "list", "--label="+quoted, "--state=open", "--limit="+itemsPerKind,
		"--json=number,title,url,assignees")
	cmd.Dir, cmd.WaitDelay = root, time.Second
	cmd.Env = append(cmd.Environ(), "CLICOLOR_FORCE=0", "GH_FORCE_TTY=", "GH_NO_UPDATE_NOTIFIER=1")
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("GitHub did not answer within %s", githubTimeout)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return nil, errors.New("gh: " + complaint)
	}
	var rows []struct {
		Number     int
		Title, URL string
		Assignees  []struct{ Login string }
	}
	if err == nil {
		err = json.Unmarshal(out, &rows)
	}
	var items []Item
	for _, row := range rows {
		item := Item{Kind: kind, Number: row.Number, Title: row.Title, URL: row.URL}
		for _, assignee := range row.Assignees {
			item.Assignees = append(item.Assignees, assignee.Login)
		}
		items = append(items, item)
	}
	return items, err
}
