package queue

// Manifest lists what was uploaded for one experiment.
type Manifest struct {
	Experiment string `json:"experiment"`
	Source     string `json:"source"` // the experiment's file
	// Config holds the descriptors, and the files of plugins and agents. In it, Root
	// is the project's folder, which lies deep enough for any path that starts with "..".
	Config string          `json:"kit"`
	Root   string          `json:"root"`
	Tasks  map[string]Task `json:"tasks"` // by uid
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

// Beside the tree that has its Root, the config holds the descriptors, and the plugins that come from git.
const (
	descriptorsDir = "descriptors"
	revisionsDir   = "revisions"
)
