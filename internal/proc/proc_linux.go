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
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := Find(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all, nil
}

// family spares each holder from reading every other's processes, on a kernel that lists children.
func family() func(pid int) []Process {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return listedFamily()
	}
	return func(pid int) (children []Process) {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		for _, thread := range threads {
			list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pid, thread.Name()))
			for field := range bytes.FieldsSeq(list) {
				child, _ := strconv.Atoi(string(field))
				if p, ok := Find(child); ok {
					children = append(children, p)
				}
			}
		}
		return children
	}
}

// Find returns the process with the pid, if it is alive.
func Find(pid int) (Process, bool) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields follow the command's name, which may hold anything.
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[nameEnd+1:])
	if len(fields) < 3 || fields[0][0] == 'Z' {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	group, _ := strconv.Atoi(string(fields[2]))
	return Process{pid, parent, group, string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd])}, true
}

// Args returns the command line of pid, or nil if it cannot be read.
func Args(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}

// Executable returns the file that pid runs, or "" if it cannot be read.
func Executable(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return path
}

// OpenFiles returns the paths of the files that pid has open.
func OpenFiles(pid int) (paths []string) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	for _, entry := range entries {
		path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%s", pid, entry.Name()))
		paths = append(paths, path)
	}
	return paths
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
