package draft

import (
	"cmp"
	"context"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Origin is where a task comes from: the folder From, or else a Commit of Repo,
// or else what is uncommitted there.
type Origin struct {
	Repo, Commit string
	// Solved is From with the task done.
	From, Solved string
	// Without lists the paths that are no part of a folder or of uncommitted work.
	Without []string
}

// Draft makes a task of the origin. Without a prompt it takes the commit's message.
func (o Origin) Draft(ctx context.Context, prompt string, options Options) (task.Draft, error) {
	repo, err := o.open(ctx)
	if err != nil {
		return task.Draft{}, err
	}
	defer repo.Close()
	change, err := o.change(ctx, repo)
	if err != nil {
		return task.Draft{}, err
	}
	if prompt = strings.TrimSpace(cmp.Or(prompt, change.Message)); prompt == "" {
		return task.Draft{}, exitcode.Usage("the task has no prompt").
			WithHint("say what the agent is to do, with --prompt or --prompt-file")
	}
	options.Preparation.OtherSuites = true
	d, err := change.Draft(prompt, options)
	d.WholeSuite = new(true)
	return d, err
}

func (o Origin) open(ctx context.Context) (*Repo, error) {
	if o.From != "" {
		return Folders(ctx)
	}
	return OpenRepo(ctx, o.Repo)
}

func (o Origin) change(ctx context.Context, repo *Repo) (*Change, error) {
	switch {
	case o.From != "":
		return repo.Folder(ctx, o.From, cmp.Or(o.Solved, o.From), o.Without)
	case o.Commit != "":
		return repo.Commit(ctx, o.Commit)
	}
	return repo.WorkingTree(ctx, o.Without)
}
