package descriptor

import "errors"

// Environment declares the machine that an experiment expects.
type Environment struct {
	Header
	EnvironmentSpec `json:"environment" doc:"What a machine must have, and what each run may use."`
}

// EnvironmentSpec is the body of an environment descriptor.
type EnvironmentSpec struct {
	OS            string   `json:"os,omitempty" doc:"linux, macos or windows. Default: any."`
	Python        string   `json:"python,omitempty" doc:"The version of python3, such as 3.12. Default: any."`
	Tools         []string `json:"tools,omitempty" doc:"Programs that must be on the PATH, of this machine or of the image."`
	Network       bool     `json:"network" default:"true" doc:"false refuses an agent that needs its vendor, and --no-sandbox."`
	Filesystem    string   `json:"filesystem" default:"workspace" choices:"workspace,full" doc:"full needs --no-sandbox."`
	Sandbox       string   `json:"sandbox" default:"host" choices:"host,docker" doc:"host is akbench's own sandbox. docker is a container, through Docker or Podman."`
	Image         string   `json:"image,omitempty" doc:"With sandbox: docker, the image of the tasks that name none."`
	Dockerfile    string   `json:"dockerfile,omitempty" doc:"In place of image: a path from the project's root. Its folder is the build context."`
	TaskNetwork   bool     `json:"task_network,omitempty" doc:"Give the agent the network that a task's container declares."`
	TaskVariables []string `json:"task_variables,omitempty" doc:"The names of your variables that a task which lives in its image may ask for."`
	Limits        Limits   `json:"limits,omitzero" doc:"What each run may use. An agent that exceeds a limit has failed."`
}

// Limits bound each run in an environment.
type Limits struct {
	CPUs           float64 `json:"cpus,omitempty" check:"min=0,max=1024" doc:"The cores for an agent or a test command. Default: all."`
	MemoryMB       int64   `json:"memory_mb,omitempty" check:"min=1,max=1000000000" doc:"MiB, over all processes of an agent or a test command. Default: 8192."`
	DiskMB         int64   `json:"disk_mb,omitempty" check:"min=1,max=1000000000" doc:"MiB that an agent or a test command may add to its folders. Default: 16384."`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" check:"min=1,max=604800" doc:"Shortens any longer time limit of an agent."`
}

// InContainer reports whether every task runs in a container.
func (s *EnvironmentSpec) InContainer() bool { return s.Sandbox == "docker" }

// Validate checks that an image is given for a container, and only for it.
func (s *EnvironmentSpec) Validate() error {
	switch {
	case s.InContainer() != (s.Image+s.Dockerfile != ""):
		return errors.New("image or dockerfile is required with sandbox: docker, and not allowed without it")
	case s.Image != "" && s.Dockerfile != "":
		return errors.New("give image or dockerfile, not both")
	case s.TaskNetwork && !s.Network:
		return errors.New("task_network contradicts network: false")
	}
	return nil
}
