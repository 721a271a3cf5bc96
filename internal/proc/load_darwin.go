package proc

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/unix"
)

// Load returns the share of the processors and of the memory that is in use, in percent.
func Load() (cpu, memory int) {
	// Without cgo there are no tick counts, so this is the load average: three
	// 32-bit fixed-point numbers, padding, and their scale.
	if raw, err := unix.SysctlRaw("vm.loadavg"); err == nil && len(raw) >= 24 {
		load, scale := binary.LittleEndian.Uint32(raw), max(binary.LittleEndian.Uint64(raw[16:]), 1)
		cpu = min(int(100*uint64(load)/scale)/runtime.NumCPU(), 100)
	}
	if free, err := unix.SysctlUint32("kern.memorystatus_level"); err == nil {
		memory = 100 - int(free)
	}
	return cpu, memory
}
