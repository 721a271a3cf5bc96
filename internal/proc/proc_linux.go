package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// List returns every live process.
func List() ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var all []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		// The fields follow the command's name, which may hold anything.
		nameEnd := bytes.LastIndexByte(stat, ')')
		fields := bytes.Fields(stat[nameEnd+1:])
		if len(fields) < 3 || fields[0][0] == 'Z' {
			continue
		}
		parent, _ := strconv.Atoi(string(fields[1]))
		group, _ := strconv.Atoi(string(fields[2]))
		all = append(all, Process{pid, parent, group, string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd])})
	}
	return all, nil
}

// Environ returns the environment that pid started with, or nil if it cannot be read.
func Environ(pid int) Env {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if err != nil {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

// Dir returns the working directory of pid, or "" if it cannot be read.
func Dir(pid int) string {
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return dir
}

// AdoptOrphans makes this process the parent of its orphaned descendants.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
