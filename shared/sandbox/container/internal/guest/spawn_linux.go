package guest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// spawn starts the command as a session of its own, found and run as a shell would.
func spawn(r Run, user account, streams []*os.File) (int, error) {
	env := r.Env
	if variable(env, "HOME") == "" {
		env = append(env, "HOME="+user.home)
	}
	if _, err := os.Stat(r.Dir); err != nil {
		return 0, fmt.Errorf("its working folder %s is missing", r.Dir)
	}
	program := lookPath(r.Args[0], r.Dir, env)
	if program == "" {
		return 0, errors.New("the image does not have it, or not on PATH")
	}
	attributes := &syscall.ProcAttr{
		Dir: r.Dir, Env: env, Files: []uintptr{streams[0].Fd(), streams[1].Fd(), streams[2].Fd()},
		Sys: &syscall.SysProcAttr{Setsid: true, Credential: &user.Credential, AmbientCaps: inheritedMark()},
	}
	pid, err := syscall.ForkExec(program, r.Args, attributes)
	if errors.Is(err, syscall.ENOEXEC) {
		if start := head(program); strings.ContainsRune(start, 0) {
			return 0, errors.New("it is built for another system or processor than the image's")
		}
		shell := cmp.Or(lookPath("bash", r.Dir, env), "/bin/sh")
		return syscall.ForkExec(shell, slices.Concat([]string{shell, program}, r.Args[1:]), attributes)
	}
	if errors.Is(err, syscall.ENOENT) {
		return 0, fmt.Errorf("it needs %q, which the image lacks", interpreter(program))
	}
	return pid, err
}

func variable(env []string, name string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

func lookPath(name, workdir string, env []string) string {
	dirs := []string{""}
	if !strings.Contains(name, "/") {
		dirs = strings.Split(variable(env, "PATH"), ":")
	}
	for _, dir := range dirs {
		file := path.Join(dir, name)
		if !path.IsAbs(file) {
			file = path.Join(workdir, file)
		}
		if isProgram(file) {
			return file
		}
	}
	return ""
}

func isProgram(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func programsIn(dirs []string) (programs []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // PATH may name a folder that is not there.
		for _, entry := range entries {
			if file := path.Join(dir, entry.Name()); isProgram(file) {
				programs = append(programs, file)
			}
		}
	}
	return programs
}

func head(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 256))
	return string(start)
}

// interpreter returns what the kernel starts for a program: its loader, or what its first line names.
func interpreter(program string) string {
	if line, isScript := strings.CutPrefix(head(program), "#!"); isScript {
		line, _, _ = strings.Cut(strings.TrimLeft(line, " "), "\n")
		name, _, _ := strings.Cut(line, " ")
		return name
	}
	return Loader(program)
}
