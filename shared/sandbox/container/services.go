package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// ErrUnhealthy is a container or a service that did not become ready.
const ErrUnhealthy exitcode.Kind = "container_unhealthy"

// completionLimit is how long a service that others wait for may take to complete.
const completionLimit = 10 * time.Minute

// Prepare gives the services their images.
func (e *Engine) Prepare(ctx context.Context, compose *Compose, timeout time.Duration) (err error) {
	for i := range compose.Services {
		if s := &compose.Services[i]; s.Name != MainService {
			s.Source.Timeout = timeout
			if s.Image, err = e.Image(ctx, s.Source); err != nil {
				return fmt.Errorf("service %s: %w", s.Name, err)
			}
		}
	}
	return nil
}

func (c *Container) serviceName(service string) string { return c.owner.id + "-" + service }

func (c *Container) makeVolumes(ctx context.Context) error {
	compose := c.config.Compose
	if compose == nil {
		return nil
	}
	c.crowded = len(compose.Services) > 1 || len(compose.Volumes) > 0
	for _, name := range compose.Volumes {
		err := c.owner.client.run(context.WithoutCancel(ctx), nil,
			"volume", "create", "--label="+c.owner.label(), c.serviceName(name))
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Container) storageOptions(s Service) (options []string) {
	for _, v := range s.Volumes {
		fields := []string{"type=volume", "target=" + v.Target}
		if v.Name != "" {
			fields = append(fields, "source="+c.serviceName(v.Name))
		}
		if v.ReadOnly {
			fields = append(fields, "ro")
		}
		options = append(options, mountArg(fields...))
	}
	for _, dir := range s.Tmpfs {
		options = append(options, "--tmpfs="+dir)
	}
	if s.ShmSize > 0 {
		options = append(options, fmt.Sprint("--shm-size=", s.ShmSize))
	}
	return options
}

// Up starts the services and the image's entrypoint, and returns once they are healthy.
func (c *Container) Up(ctx context.Context) error {
	if err := c.CopyIn(ctx, Copy{To: c.Workdir()}); err != nil { // Podman's WORKDIR does not make it.
		return err
	}
	return c.startServices(ctx, func() error {
		main := c.config.Compose.main()
		entrypoint, command := main.Entrypoint, main.Command
		if entrypoint == nil {
			entrypoint = c.config.Image.Config.Entrypoint
		}
		if len(entrypoint)+len(command) == 0 {
			return nil
		} else if command == nil {
			command = []string{"sh", "-c", "sleep infinity"} // An entrypoint expects a command to hand over to.
		}
		request := c.request(Exec{Command: sandbox.Command{Args: slices.Concat(entrypoint, command)}})
		request.Run.Detach = true
		_, err := c.ask(ctx, request, nil, nil)
		return err
	})
}

// startServices calls startMain, if set, in the main service's turn.
func (c *Container) startServices(ctx context.Context, startMain func() error) error {
	compose := cmp.Or(c.config.Compose, &Compose{Services: []Service{{Name: MainService}}})
	ready := map[string]bool{MainService: startMain == nil}
	await := func(s Service, condition string) (err error) {
		switch {
		case ready[s.Name]:
		case condition == types.ServiceConditionHealthy:
			ready[s.Name], err = true, c.awaitHealth(ctx, s)
		case condition == types.ServiceConditionCompletedSuccessfully && s.Name != MainService:
			ready[s.Name], err = true, c.awaitCompletion(ctx, s)
		}
		return err
	}
	for i, s := range compose.Services {
		for _, earlier := range compose.Services[:i] {
			if err := await(earlier, s.Awaits[earlier.Name]); err != nil {
				return err
			}
		}
		err := ctx.Err()
		if err == nil && s.Name != MainService {
			err = c.startService(context.WithoutCancel(ctx), s)
		} else if err == nil && startMain != nil {
			err = startMain()
		}
		if err != nil {
			return fmt.Errorf("service %s: %w", s.Name, err)
		}
	}
	for _, s := range compose.Services {
		if err := await(s, types.ServiceConditionHealthy); err != nil {
			return err
		}
	}
	return nil
}

func (c *Container) startService(ctx context.Context, s Service) error {
	args := slices.Concat([]string{"run", "--detach", "--name=" + c.serviceName(s.Name), "--stop-timeout=0",
		"--no-healthcheck"}, c.besideOptions(), c.storageOptions(s))
	option := func(name, value string) {
		if value != "" {
			args = append(args, name+"="+value)
		}
	}
	for _, pair := range s.Env {
		name, _, _ := strings.Cut(pair, "=")
		if !slices.ContainsFunc(s.secrets, func(secret string) bool { return strings.HasPrefix(secret, name+"=") }) {
			option("--env", pair)
		}
	}
	if len(s.secrets) > 0 {
		file, err := writeEnvFile(s.secrets)
		if err != nil {
			return err
		}
		defer workspace.Discard(file)
		option("--env-file", file)
	}
	option("--user", s.User)
	option("--workdir", s.WorkingDir)
	if s.Restart {
		option("--restart", "on-failure:10")
	}
	command := s.Command
	if s.Entrypoint != nil {
		whole := append(slices.Concat(s.Entrypoint, s.Command), "")
		args, command = append(args, "--entrypoint="+whole[0]), whole[min(1, len(whole)-1):len(whole)-1]
	}
	return c.client.run(ctx, nil, append(append(args, s.Image.Digest), command...)...)
}

// writeEnvFile keeps pairs off the client's command line, which every user of this machine can read.
func writeEnvFile(pairs []string) (string, error) {
	for _, pair := range pairs {
		if name, _, _ := strings.Cut(pair, "="); strings.ContainsAny(pair, "\r\n") {
			return "", ErrUnsupported.New("the value of %q has several lines, which a service cannot be given", name).
				WithHint("give the variable a value of one line")
		}
	}
	file, err := os.CreateTemp("", "rigkit-env-")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(strings.Join(pairs, "\n") + "\n")
	return file.Name(), errors.Join(err, file.Close())
}

// ExecIn runs a command in one of the services, or in the container itself if service is empty, and
// reports whether it succeeded in time.
func (c *Container) ExecIn(
	ctx context.Context, service, user string, limit time.Duration, output io.Writer, args ...string,
) bool {
	if service == "" || service == MainService {
		ended, err := c.Exec(ctx, Exec{
			Command: sandbox.Command{Args: args, Stdout: output, Stderr: output}, User: user,
			Limits: sandbox.Limits{Time: limit},
		})
		if err != nil {
			fmt.Fprintln(output, err)
		}
		return err == nil && ended.OK()
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	options := []string{"exec"}
	if user != "" {
		options = append(options, "--user="+user)
	}
	cmd := c.client.command(ctx, append(append(options, c.serviceName(service)), args...)...)
	cmd.Stdout, cmd.Stderr = output, output
	return cmd.Run() == nil
}

// AwaitHealth repeats a command in a service until it succeeds, with pause between tries, for limit at most.
func (c *Container) AwaitHealth(ctx context.Context, service string, pause, limit time.Duration, args ...string) error {
	for deadline := time.Now().Add(limit); ; {
		var said sandbox.Tail
		if c.ExecIn(ctx, service, "", max(time.Until(deadline), time.Second), &said, args...) {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if service != MainService && c.hasExited(ctx, service) {
			return c.unready(ctx, service, "has exited")
		}
		if time.Now().After(deadline) {
			return c.unready(ctx, service, fmt.Sprintf("is not healthy after %s: its check says %q", limit, &said))
		}
	}
}

// awaitHealth runs the check itself, since Podman needs systemd to. It allows the time that the engine would.
func (c *Container) awaitHealth(ctx context.Context, s Service) error {
	if s.Name == MainService {
		s.Image = c.config.Image
	}
	inImage := cmp.Or(s.Image.Config.Healthcheck, &Healthcheck{})
	check := *cmp.Or(s.Healthcheck, inImage)
	if len(check.Test) == 0 {
		check.Test = inImage.Test
	}
	if len(check.Test) < 2 {
		return nil
	}
	args := check.Test[1:]
	if check.Test[0] == "CMD-SHELL" {
		args = []string{"/bin/sh", "-c", check.Test[1]}
	}
	const defaultPeriod, defaultRetries = 30 * time.Second, 3
	try := cmp.Or(check.Interval, defaultPeriod) + cmp.Or(check.Timeout, defaultPeriod)
	limit := check.StartPeriod + try*time.Duration(cmp.Or(check.Retries, defaultRetries))
	return c.AwaitHealth(ctx, s.Name, 500*time.Millisecond, limit, args...)
}

func (c *Container) awaitCompletion(ctx context.Context, s Service) error {
	limited, cancel := context.WithTimeout(ctx, completionLimit)
	defer cancel()
	status, err := c.client.text(limited, "wait", c.serviceName(s.Name))
	if err == nil && status != "0" {
		return c.unready(ctx, s.Name, "exited with status "+status)
	}
	return err
}

func (c *Container) hasExited(ctx context.Context, service string) bool {
	status, _ := c.client.text(ctx, "container", "inspect", "--format={{.State.Status}}", c.serviceName(service))
	return status == "exited"
}

func (c *Container) unready(ctx context.Context, service, what string) error {
	var log sandbox.Tail
	if service != MainService {
		cmd := c.client.command(ctx, "logs", "--tail=20", c.serviceName(service))
		cmd.Stdout, cmd.Stderr = &log, &log
		_ = cmd.Run() // The message can do without.
	}
	return ErrUnhealthy.New("service %s %s", service, strings.TrimSpace(what+"\n"+log.String())).
		AsTemporary().WithHint("correct the service or its health check")
}
