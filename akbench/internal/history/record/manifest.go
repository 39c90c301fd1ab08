package record

import (
	"cmp"
	"time"

	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// Manifest pins everything that decided a run's conditions. It holds no run id,
// time or result, so the repetitions of a cell share one manifest and one digest.
type Manifest struct {
	ExperimentUID string `json:"experiment_uid"`
	VariantUID    string `json:"variant_uid"`
	ConfigHash    string `json:"config_hash"`

	Task       TaskPin       `json:"task"`
	Repository RepositoryPin `json:"repository"`
	Agent      AgentPin      `json:"agent"`
	Runtime    *RuntimePin   `json:"runtime"`

	// PluginVersions maps each enabled plugin to its version, and PluginDigests
	// to the digest of its files.
	PluginVersions map[string]string `json:"plugin_versions,omitempty"`
	PluginDigests  map[string]string `json:"plugin_digests,omitempty"`
	// DescriptorDigests is keyed by "kind/id@version".
	DescriptorDigests map[string]string `json:"descriptor_digests"`

	Environment Environment `json:"environment"`
	Execution   Execution   `json:"execution_parameters"`
}

// TaskPin identifies a task by its content.
type TaskPin struct {
	UID        string `json:"uid"`
	Version    string `json:"version"`
	Digest     string `json:"digest"`
	Category   string `json:"category"`
	Difficulty string `json:"difficulty"`
}

// RepositoryPin identifies the code that the agent started from.
type RepositoryPin struct {
	Source string `json:"source"`
	Commit string `json:"commit"` // resolved, never a name such as HEAD
}

// AgentPin identifies an agent's descriptor and its program.
type AgentPin struct {
	ID             string `json:"id"`
	Version        string `json:"version"`
	Adapter        string `json:"adapter"`
	ProgramVersion string `json:"program_version"`
}

// RuntimePin identifies the model server.
type RuntimePin struct {
	ID        string `json:"id"`
	Lifecycle string `json:"lifecycle"`
	// Effective holds the settings read from the server, such as the model's digest.
	Effective map[string]any `json:"effective_config,omitempty"`
}

// Environment describes the machine and the confinement.
type Environment struct {
	OS      string  `json:"os"`
	Arch    string  `json:"arch"`
	Akbench string  `json:"akbench"`
	Sandbox string  `json:"sandbox"`
	Network Network `json:"network"`
	// Image is nil for a run outside a container.
	Image *ImagePin `json:"image,omitempty"`
}

// ImagePin identifies the images of a run's containers.
type ImagePin struct {
	// Digest is the engine's id of the agent's image, and RepoDigest the name by which a pulled one can be pulled again.
	Digest     string `json:"digest"`
	RepoDigest string `json:"repo_digest,omitempty"`
	// Others holds the ids of the services' and the verifiers' images, by name.
	Others map[string]string `json:"others,omitempty"`
	// HoldsTask is set if the task lives in the image, so that the run has no diff.
	HoldsTask bool `json:"holds_task,omitempty"`
}

// Execution holds the settings of a run.
type Execution struct {
	Mode                     string            `json:"mode"`
	AgentParameters          map[string]any    `json:"agent_parameters,omitempty"`
	RuntimeEnvironment       map[string]string `json:"runtime_environment,omitempty"`
	TimeoutSeconds           float64           `json:"timeout_seconds"`
	EvaluationTimeoutSeconds float64           `json:"evaluation_timeout_seconds,omitempty"`
	Evaluators               []string          `json:"evaluators"`
	NoMutation               bool              `json:"no_mutation,omitempty"`
	NoBaseline               bool              `json:"no_baseline,omitempty"`
	TaskNetwork              bool              `json:"task_network,omitempty"`
	// MemorySnapshot is the digest of the store that the run started from.
	MemorySnapshot string    `json:"memory_snapshot,omitempty"`
	Caps           Caps      `json:"caps,omitzero"`
	Resources      Resources `json:"resources,omitzero"`
	// PromptDigest is set when another prompt replaced the task's.
	PromptDigest string `json:"prompt_digest,omitempty"`
}

// Resources are what an experiment's environment allows the agent, and each test command. Zero is the default.
type Resources struct {
	CPUs     int   `json:"cpus,omitempty"`
	MemoryMB int64 `json:"memory_mb,omitempty"`
	DiskMB   int64 `json:"disk_mb,omitempty"`
}

// defaultDiskMB leaves room for a large build, and stops a runaway.
const defaultDiskMB = 16 << 10

// Limits returns the sandbox's limits for a command that may take so long.
func (r Resources) Limits(timeout time.Duration) sandbox.Limits {
	return sandbox.Limits{
		Time: timeout, Cores: r.CPUs, Memory: r.MemoryMB << 20, Disk: cmp.Or(r.DiskMB, defaultDiskMB) << 20,
	}
}

// Digest returns the manifest's digest.
func (m *Manifest) Digest() (string, error) { return manifest.Document(m) }
