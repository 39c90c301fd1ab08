// Package pgtest runs a throwaway PostgreSQL server on loopback, for tests and benchmarks.
package pgtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Password is the password of the server's one user.
const Password = "pgtest-secret"

// ErrNotInstalled means that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL's server is not installed")

// Server is a running PostgreSQL with its own data folder.
type Server struct {
	bin, dir  string
	port      int
	settings  []string
	databases int
	process   *exec.Cmd
}

// Start makes a cluster and starts its server. Each setting is NAME=VALUE.
func Start(settings ...string) (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return nil, err
	}
	s := &Server{bin: bin, dir: dir, settings: settings}
	if err := s.create(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// findPrograms looks on PATH, then where Debian keeps each major version.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb) // its siblings may not be linked
		return filepath.Dir(initdb), err
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		return "", ErrNotInstalled
	}
	return filepath.Dir(slices.Max(found)), nil
}

func (s *Server) create() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = listener.Addr().(*net.TCPAddr).Port
	listener.Close()

	passwordFile := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(Password), 0o644), handOver(s.dir)); err != nil {
		return err
	}
	err = run(s.command("initdb", "-D", "data", "-U", "akbench", "--pwfile", passwordFile, "-A", "password", "-E",
		"UTF8", "--no-locale", "--no-sync"))
	if err != nil {
		return err
	}
	return s.Resume()
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PGHOST=127.0.0.1", "PGPORT=" + strconv.Itoa(s.port), "PGUSER=akbench", "PGPASSWORD=" + Password}
	confine(cmd)
	return cmd
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}

// Resume starts the server again after Stop, and waits until it answers.
func (s *Server) Resume() error {
	args := []string{"-D", "data", "-h", "127.0.0.1", "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command("postgres", args...)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = run(s.command("pg_isready", "-d", "postgres")); err == nil {
			return nil
		}
	}
	said, _ := os.ReadFile(log.Name())
	return fmt.Errorf("postgres did not start: %w: %s", err, said)
}

// Stop ends the server at once, as a crash would. Its data stays.
func (s *Server) Stop() error {
	if s.process == nil {
		return nil
	}
	err := run(s.command("pg_ctl", "stop", "-D", "data", "-m", "immediate", "--no-wait"))
	if err == nil {
		err = s.process.Wait()
	}
	s.process = nil
	return err
}

// Close stops the server and removes its data.
func (s *Server) Close() error {
	return errors.Join(s.Stop(), os.RemoveAll(s.dir))
}

// NewDatabase creates an empty database and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	s.databases++
	name := fmt.Sprint("db", s.databases)
	url := fmt.Sprintf("postgres://akbench:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, name)
	return url, run(s.command("createdb", name))
}

// Query runs SQL on the database at url, and returns the rows as psql prints them unaligned.
func (s *Server) Query(url, query string) (string, error) {
	out, err := s.command("psql", "-XAtq", "-d", url, "-c", query).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("psql: %w: %s", err, out)
	}
	return string(out), nil
}
