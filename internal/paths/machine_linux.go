package paths

import (
	"os"
	"path/filepath"
	"strings"

	"miao/internal/sock"
)

func machineID() (string, error) {
	for _, file := range []string{"/etc/machine-id", "/var/lib/dbus/machine-id"} {
		if id, _ := os.ReadFile(file); strings.TrimSpace(string(id)) != "" {
			return strings.TrimSpace(string(id)), nil
		}
	}
	name, err := os.Hostname()
	if err != nil {
		return "", err
	}
	return firstName(filepath.Join(socketRoot(), "machine", "name"), name), nil
}

// firstName keeps the first name that it is given, so that renaming a machine does not hide its sessions.
func firstName(link, name string) string {
	if sock.PrepareDir(link) == nil && os.Symlink(name, link) != nil {
		if first, err := os.Readlink(link); err == nil {
			return first
		}
	}
	return name
}
