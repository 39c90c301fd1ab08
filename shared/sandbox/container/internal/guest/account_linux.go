package guest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// An account is one of the image's users. Package os/user would ask the image's C library, if it is linked to one.
type account struct {
	syscall.Credential
	home string
}

// lookUp reads user[:group] as an engine does: each is a name that the image knows, or any number.
func lookUp(spec string) (account, error) {
	user, group, _ := strings.Cut(spec, ":")
	if user == "" || user == "root" {
		user = "0"
	}
	a := account{home: "/"}
	if user == "0" {
		a.home = "/root"
	}
	var known bool
	a.Uid, known = number(user)
	if row := find("/etc/passwd", user); len(row) > 5 {
		a.Uid, known = number(row[2])
		a.Gid, _ = number(row[3])
		a.home, user = row[5], row[0]
	}
	if !known {
		return a, fmt.Errorf("the image has no user %q", user)
	}
	if group != "" {
		if row := find("/etc/group", group); row != nil {
			group = row[2]
		}
		if a.Gid, known = number(group); !known {
			return a, fmt.Errorf("the image has no group %q", group)
		}
		return a, nil
	}
	for _, row := range table("/etc/group") {
		if id, ok := number(row[2]); ok && slices.Contains(strings.Split(row[3], ","), user) {
			a.Groups = append(a.Groups, id)
		}
	}
	return a, nil
}

// ownerOf returns the account of whoever owns a mounted folder, as the engine maps the host's users.
func ownerOf(dir string) (account, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(dir, &stat)
	return account{syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, "/tmp"}, err
}

func number(text string) (uint32, bool) {
	n, err := strconv.ParseUint(text, 10, 32)
	return uint32(n), err == nil
}

// find returns the row with this name or number.
func find(file, key string) []string {
	for _, row := range table(file) {
		if row[0] == key || row[2] == key {
			return row
		}
	}
	return nil
}

func table(file string) (rows [][]string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file) // An image need not have it.
	for line := range strings.Lines(string(text)) {
		if row := strings.Split(strings.TrimSpace(line), ":"); len(row) > 3 {
			rows = append(rows, row)
		}
	}
	return rows
}
