package paths

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// machineID is the hardware UUID, since a Mac's hostname follows its network.
func machineID() (string, error) {
	var id [16]byte
	wait := unix.Timespec{Sec: 5}
	//nolint:staticcheck // x/sys has no wrapper for gethostuuid
	_, _, errno := syscall.Syscall(syscall.SYS_GETHOSTUUID, uintptr(unsafe.Pointer(&id)), uintptr(unsafe.Pointer(&wait)), 0)
	if errno != 0 {
		return "", errno
	}
	return string(id[:]), nil
}
