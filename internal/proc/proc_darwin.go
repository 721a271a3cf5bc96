package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in <sys/proc.h>

// List returns every live process.
func List() ([]Process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	var all []Process
	for _, info := range infos {
		if p, ok := describe(&info); ok {
			all = append(all, p)
		}
	}
	return all, nil
}

func family() func(pid int) []Process { return listedFamily() }

// Find returns the process with the pid, if it is alive.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (Process, bool) {
	name := unix.ByteSliceToString(info.Proc.P_comm[:])
	return Process{int(info.Proc.P_pid), int(info.Eproc.Ppid), int(info.Eproc.Pgid), name}, info.Proc.P_stat != zombie
}

func startedWith(pid int) (executable string, args []string, env Env) {
	// The layout is argc, the executable's path, padding, argv, the environment.
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return "", nil, nil
	}
	executable, rest, _ := strings.Cut(string(data[4:]), "\x00")
	fields := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	argc := min(int(binary.NativeEndian.Uint32(data)), len(fields))
	return executable, fields[:argc], fields[argc:]
}

// Environ returns the environment that pid started with, or nil if it cannot be read.
func Environ(pid int) Env {
	_, _, env := startedWith(pid)
	return env
}

// Args returns the command line of pid, or nil if it cannot be read.
func Args(pid int) []string {
	_, args, _ := startedWith(pid)
	return args
}

// Executable returns the file that pid runs, or "" if it cannot be read.
func Executable(pid int) string {
	executable, _, _ := startedWith(pid)
	return executable
}

// OpenFiles returns nil, since macOS tells another process's files only through libproc.
func OpenFiles(int) []string { return nil }

// Dir returns "", since macOS tells another process's directory only through libproc.
func Dir(int) string { return "" }

// AdoptOrphans does nothing: macOS has no subreapers, so only SessionVar finds orphans.
func AdoptOrphans() error { return nil }
