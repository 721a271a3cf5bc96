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
		if info.Proc.P_stat != zombie {
			all = append(all, Process{
				int(info.Proc.P_pid), int(info.Eproc.Ppid), int(info.Eproc.Pgid),
				unix.ByteSliceToString(info.Proc.P_comm[:]),
			})
		}
	}
	return all, nil
}

// Environ returns the environment that pid started with, or nil if it cannot be read.
func Environ(pid int) Env {
	// The layout is argc, the executable's path, padding, argv, the environment.
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	argc := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	fields := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return fields[min(argc, len(fields)):]
}

// Dir returns "", since macOS tells another process's directory only through libproc.
func Dir(int) string { return "" }

// AdoptOrphans does nothing: macOS has no subreapers, so only SessionVar finds orphans.
func AdoptOrphans() error { return nil }
