package project

import (
	"fmt"
)

// Config is the content of configs/defaults.yaml.
type Config struct {
	SchemaVersion ConfigVersion `json:"schema_version" default:"1" doc:"Version of the file format. A newer one is refused."`
	ProjectRoot   string        `json:"project_root,omitempty" doc:"Where relative paths start, if not at the folder above configs/."`
	Paths         Paths         `json:"paths" doc:"Where things are kept. Relative paths start at the project's root."`
	Database      Database      `json:"database" doc:"Where the history is stored."`
	Logging       Logging       `json:"logging" doc:"akbench's own log."`
	Doctor        Doctor        `json:"doctor" doc:"What akbench doctor looks for."`
}

// ConfigVersion is the version of the configuration's format.
type ConfigVersion int

// Validate refuses the configuration of a newer akbench.
func (v ConfigVersion) Validate() error {
	if v != 1 {
		return fmt.Errorf("this akbench reads only version 1, not %d; upgrade it if the file is from a newer one", v)
	}
	return nil
}

// Paths says where a project keeps things. In an open Project they are absolute.
type Paths struct {
	Data             string `json:"data_dir" default:"data" doc:"The folder under which the other data paths lie by default."`
	Artifacts        string `json:"artifacts_dir" doc:"Each run's record, diff and logs. Default: artifacts in data_dir."`
	Workspaces       string `json:"workspaces_dir" doc:"Where agents work. Default: workspaces in data_dir."`
	RuntimeInstances string `json:"runtime_instances_dir" doc:"Logs of managed runtimes. Default: runtime_instances in data_dir."`
	Repositories     string `json:"repositories_dir" doc:"Cached clones and prepared tasks. Default: repositories in data_dir."`
	Logs             string `json:"logs_dir" doc:"Default: logs in data_dir."`
	DatabaseFile     string `json:"database_file" doc:"The SQLite history. Default: akbench.sqlite in data_dir."`
	Reports          string `json:"reports_dir" default:"reports" doc:"HTML reports and exports."`
	Descriptors      string `json:"descriptors_dir" default:"descriptors" doc:"Holds a folder for each kind of descriptor."`
	Datasets         string `json:"datasets_dir" default:"datasets" doc:"The tasks."`
}

// Database says where the history is.
type Database struct {
	URL            string   `json:"url" doc:"postgres://... or sqlite:///...; it overrides backend."`
	Backend        string   `json:"backend" default:"sqlite" choices:"sqlite,postgres" doc:"The kind of database. Also AKBENCH_DB_BACKEND."`
	Postgres       Postgres `json:"postgres" doc:"Used with backend: postgres. AKBENCH_PG_* variables, also in .env, override it."`
	Echo           bool     `json:"echo" doc:"Log each SQL statement."`
	TimeoutSeconds float64  `json:"timeout_seconds" default:"30" check:"min=0" doc:"How long to wait for a connection or a lock."`
}

// Postgres holds the parts of a PostgreSQL address.
type Postgres struct {
	Host      string `json:"host" default:"127.0.0.1" doc:"The server's host. Also AKBENCH_PG_HOST."`
	Port      int    `json:"port" default:"5959" check:"min=1,max=65535" doc:"The server's port. Also AKBENCH_PG_PORT."`
	User      string `json:"user" default:"akbench" doc:"The user to log in as. Also AKBENCH_PG_USER."`
	Password  string `json:"password" doc:"The user's password. Also AKBENCH_PG_PASSWORD, which keeps it out of this file."`
	Database  string `json:"database" default:"akbench" doc:"The database's name. Also AKBENCH_PG_DB."`
	Namespace string `json:"namespace" doc:"The schema that holds the tables."`
}

// Logging configures akbench's own log.
type Logging struct {
	Level       string `json:"level" default:"INFO" choices:"DEBUG,INFO,WARNING,ERROR,CRITICAL" doc:"The least severe messages to log. -v means DEBUG, and -q means ERROR."`
	Format      string `json:"format" default:"console" choices:"console,json" doc:"Plain lines, or JSON."`
	ToFile      bool   `json:"to_file" doc:"Also write the log to file."`
	File        string `json:"file" doc:"Default: akbench.log in paths.logs_dir."`
	MaxBytes    int64  `json:"max_bytes" default:"10000000" check:"min=0" doc:"The size at which the file is rotated; 0 never rotates."`
	BackupCount int    `json:"backup_count" default:"5" check:"min=0,max=1000" doc:"How many rotated files to keep."`
}

// Doctor adds to the checks of "akbench doctor".
type Doctor struct {
	RequiredTools    []string `json:"required_tools" default:"[git]" doc:"Programs whose absence is a failure."`
	OptionalTools    []string `json:"optional_tools" doc:"Programs whose absence is only noted."`
	RequiredPackages []string `json:"required_packages" doc:"Python packages that python3 should be able to import."`
	MinFreeDiskMB    int64    `json:"min_free_disk_mb" default:"500" check:"min=0" doc:"Less free space is a warning."`
}
