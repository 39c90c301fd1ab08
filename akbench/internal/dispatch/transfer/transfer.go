// Package transfer takes an experiment's inputs to workers through the
// database. Each folder travels as an archive that is named by its digest, and
// a worker fetches a task only when it is about to run it.
package transfer

// Manifest lists what was shipped for one experiment.
type Manifest struct {
	Experiment string `json:"experiment"`
	Source     string `json:"source"` // the experiment's file
	// Kit holds the descriptors, and the files of plugins and agents. In it, Root
	// is the project's folder, which lies deep enough for any path that starts with "..".
	Kit   string          `json:"kit"`
	Root  string          `json:"root"`
	Tasks map[string]Task `json:"tasks"` // by uid
}

// Task names the archives that make up a task.
type Task struct {
	Digest string `json:"digest"` // the task's own, which a worker checks
	Folder string `json:"folder"`
	// Source is a folder, or with a Commit, a git pack that holds its files and no history.
	Source string   `json:"source"`
	Commit string   `json:"commit,omitempty"`
	Omit   string   `json:"omit,omitempty"` // see task.Origin
	Tags   []string `json:"tags,omitempty"`
}

// descriptorsDir is where the kit holds the descriptors, beside the tree that has its Root.
const descriptorsDir = "descriptors"
