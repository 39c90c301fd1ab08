package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// MainService is the one of a Compose file's services that describes the container itself.
const MainService = "main"

const maxComposeSize = 1 * textfile.MiB

// Compose is what a Compose file asks for.
//
// Its services share the container's network, as in a Kubernetes pod, and find each other there by name. An
// engine's own internal network would also lead to this machine.
type Compose struct {
	// Services has each after those that it depends on. MainService is always among them.
	Services []Service
	Volumes  []string
	file     string
}

// A Service is one container of a Compose file.
type Service struct {
	Name   string
	Source Source
	// Image is set by [Engine.Prepare], for all but MainService.
	Image Image

	// A nil Entrypoint or Command is the image's.
	Entrypoint, Command []string
	Env                 []string
	User, WorkingDir    string
	// Names are the host names that lead to it.
	Names       []string
	Healthcheck *Healthcheck
	// Awaits holds the services that must be healthy, or have completed, before it starts.
	Awaits  map[string]string
	Volumes []Volume
	Tmpfs   []string
	ShmSize int64
	Restart bool
	// secrets are the pairs that hold the user's variables. They go over Env.
	secrets []string
}

// A Volume is a folder that lasts as long as the container. Services that give the same Name share it.
type Volume struct {
	Name, Target string
	ReadOnly     bool
}

// A Healthcheck is one as an image or a Compose file has it.
type Healthcheck struct {
	Test                           []string
	Interval, Timeout, StartPeriod time.Duration
	Retries                        int
}

// main returns the service that describes the container itself. It is empty if c is nil.
func (c *Compose) main() Service {
	if c == nil {
		return Service{}
	}
	return c.Services[slices.IndexFunc(c.Services, func(s Service) bool { return s.Name == MainService })]
}

// MainSource returns the image that the file gives MainService, which may be none.
func (c *Compose) MainSource() Source { return c.main().Source }

// ReadCompose reads a Compose file, and executes nothing. It refuses whatever would reach out of the containers or
// the file's folder. No variable of this machine's is filled in.
func ReadCompose(ctx context.Context, file string) (*Compose, error) {
	return readCompose(ctx, file, nil)
}

// WithVariables returns the services as they are if their file's environment entries may use the variables. No other
// entry gets them, so that none goes into an image or a command line.
func (c *Compose) WithVariables(ctx context.Context, variables map[string]string) (*Compose, error) {
	if c == nil || len(variables) == 0 {
		return c, nil
	}
	filled, err := readCompose(ctx, c.file, variables)
	if err != nil {
		return nil, err
	}
	with := *c
	with.Services = slices.Clone(c.Services)
	for i, s := range with.Services {
		if j := slices.IndexFunc(filled.Services, func(other Service) bool { return other.Name == s.Name }); j >= 0 {
			with.Services[i].secrets = slices.DeleteFunc(filled.Services[j].Env,
				func(pair string) bool { return slices.Contains(s.Env, pair) })
		}
	}
	return &with, nil
}

func readCompose(ctx context.Context, file string, variables map[string]string) (*Compose, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(file, maxComposeSize)
	if err != nil {
		return nil, err
	}
	node, err := yamlfile.ParseOne(file, text)
	if err != nil {
		return nil, err
	}
	if err := checkComposeKeys(node); err != nil {
		return nil, err
	}
	dir := filepath.Dir(file)
	logrus.SetOutput(io.Discard) // The loader warns there of each unset variable, and nothing else of ours uses it.
	project, err := loader.LoadWithContext(ctx, types.ConfigDetails{
		WorkingDir: dir, ConfigFiles: []types.ConfigFile{{Filename: file, Content: []byte(text)}},
		// Harbor's tasks name their own folder so.
		Environment: types.Mapping{"CONTEXT_DIR": dir}.Merge(variables),
	}, func(o *loader.Options) {
		o.SetProjectName("task", true)
		o.SkipConsistencyCheck, o.SkipResolveEnvironment = true, true // The main service may lack an image.
	})
	var compose *Compose
	if err == nil {
		compose, err = fromProject(project, dir)
	}
	if err != nil {
		return nil, ErrUnsupported.New("%s: %s", file, strings.TrimPrefix(err.Error(), "validating "+file+": ")).
			WithHint("correct the file, or leave this task out")
	}
	compose.file = file
	return compose, nil
}

func fromProject(project *types.Project, dir string) (*Compose, error) {
	all := map[string]types.ServiceConfig{MainService: {Name: MainService}}
	maps.Copy(all, project.Services)
	compose := &Compose{Volumes: slices.Sorted(maps.Keys(project.Volumes))}
	if err := checkPorts(all); err != nil {
		return nil, err
	}
	for len(all) > 0 {
		names := slices.Sorted(maps.Keys(all))
		next := slices.IndexFunc(names, func(name string) bool {
			return !slices.ContainsFunc(names, func(other string) bool { _, ok := all[name].DependsOn[other]; return ok })
		})
		if next < 0 {
			return nil, fmt.Errorf("the services %s depend on each other", strings.Join(names, ", "))
		}
		s, err := fromService(all[names[next]], dir, compose)
		if err != nil {
			return nil, fmt.Errorf("service %s: %w", names[next], err)
		}
		compose.Services = append(compose.Services, s)
		delete(all, s.Name)
	}
	return compose, nil
}

// checkPorts refuses two services that say that they listen on one port.
func checkPorts(services map[string]types.ServiceConfig) error {
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		ports := slices.Clone(services[name].Expose)
		for _, port := range services[name].Ports {
			ports = append(ports, fmt.Sprint(port.Target, "/", port.Protocol))
		}
		for _, port := range ports {
			port = strings.TrimSuffix(port, "/tcp")
			if other := cmp.Or(taken[port], name); other != name {
				return fmt.Errorf("%s and %s both use port %s, but services share one address", other, name, port)
			}
			taken[port] = name
		}
	}
	return nil
}

func fromService(from types.ServiceConfig, dir string, earlier *Compose) (s Service, err error) {
	s = Service{
		Name: from.Name, Entrypoint: from.Entrypoint, Command: from.Command, User: from.User, WorkingDir: from.WorkingDir,
		Names: []string{from.Name, from.Hostname, from.ContainerName}, Awaits: map[string]string{}, Tmpfs: from.Tmpfs,
		ShmSize: int64(from.ShmSize), Restart: from.Restart != "" && from.Restart != types.RestartPolicyNo,
		Healthcheck: fromHealthcheck(from.HealthCheck),
	}
	for _, network := range from.Networks {
		if network != nil {
			s.Names = append(s.Names, network.Aliases...)
		}
	}
	s.Names = slices.DeleteFunc(s.Names, func(name string) bool { return name == "" })
	if mode := from.NetworkMode; mode != "" && mode != "none" && mode != "bridge" && !strings.HasPrefix(mode, "service:") {
		return s, fmt.Errorf("network_mode: %s is refused, since a task may use no network of this machine's", mode)
	}
	for name, dependency := range from.DependsOn {
		if slices.ContainsFunc(earlier.Services, func(other Service) bool { return other.Name == name }) {
			s.Awaits[name] = dependency.Condition
		} else if dependency.Required {
			return s, fmt.Errorf("it depends on %s, which is no service", name)
		}
	}
	for _, v := range from.Volumes {
		switch {
		case v.Type == types.VolumeTypeTmpfs:
			s.Tmpfs = append(s.Tmpfs, v.Target)
		case v.Type != types.VolumeTypeVolume:
			return s, fmt.Errorf("the mount of %s is refused, since a task may see no file or socket of this machine's",
				v.Source)
		case v.Source != "" && !slices.Contains(earlier.Volumes, v.Source):
			return s, fmt.Errorf("the volume %s is not declared under volumes", v.Source)
		default:
			s.Volumes = append(s.Volumes, Volume{v.Source, v.Target, v.ReadOnly})
		}
	}
	if s.Env, err = environmentOf(from, dir); err != nil {
		return s, err
	}
	s.Source, err = sourceOf(from, dir)
	return s, err
}

func environmentOf(from types.ServiceConfig, dir string) ([]string, error) {
	values := map[string]string{}
	for _, file := range from.EnvFiles {
		if !fspath.ReallyHolds(dir, file.Path) {
			return nil, fmt.Errorf("env_file: %s leaves the Compose file's folder", file.Path)
		} else if !bool(file.Required) && !fspath.Exists(file.Path) {
			continue
		}
		text, err := textfile.Read(file.Path, maxComposeSize)
		if err != nil {
			return nil, err
		}
		read, err := dotenv.UnmarshalWithLookup(text, func(string) (string, bool) { return "", false })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		maps.Copy(values, read)
	}
	maps.Copy(values, from.Environment.ToMapping()) // without the names that have no value
	return Pairs(values), nil
}

func sourceOf(from types.ServiceConfig, dir string) (Source, error) {
	build := from.Build
	switch {
	case build == nil && from.Image != "":
		return Source{Name: from.Image}, CheckName(from.Image)
	case build == nil && from.Name == MainService:
		return Source{}, nil
	case build == nil:
		return Source{}, errors.New("it has neither image nor build")
	}
	source := Source{Context: build.Context, Dockerfile: build.Dockerfile, Args: build.Args.ToMapping(), Target: build.Target}
	if !filepath.IsAbs(source.Dockerfile) {
		source.Dockerfile = filepath.Join(build.Context, build.Dockerfile)
	}
	for _, path := range []string{source.Context, source.Dockerfile} {
		if !filepath.IsAbs(path) || !fspath.ReallyHolds(dir, path) {
			return source, fmt.Errorf("build: %s leaves the Compose file's folder", path)
		}
	}
	return source, nil
}

func fromHealthcheck(from *types.HealthCheckConfig) *Healthcheck {
	if from == nil {
		return nil
	}
	duration := func(d *types.Duration) time.Duration { return time.Duration(*cmp.Or(d, new(types.Duration))) }
	check := &Healthcheck{
		Test: from.Test, Interval: duration(from.Interval), Timeout: duration(from.Timeout),
		StartPeriod: duration(from.StartPeriod), Retries: int(min(*cmp.Or(from.Retries, new(uint64)), 10_000)),
	}
	if from.Disable {
		check.Test = []string{"NONE"}
	}
	return check
}
