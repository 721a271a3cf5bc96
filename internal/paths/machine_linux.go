package paths

import (
	"os"
	"strings"
)

func machineID() (string, error) {
	data, _ := os.ReadFile("/etc/machine-id")
	if id := strings.TrimSpace(string(data)); id != "" {
		return id, nil
	}
	return os.Hostname() // containers have no machine id
}
