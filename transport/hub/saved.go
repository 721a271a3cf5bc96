package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"miao/internal/wire"
)

// hostsFormat changes only when a field changes meaning.
const hostsFormat = 1

type hostsFile struct {
	Format int                 `json:"format"`
	Hosts  []wire.HostSettings `json:"hosts"`
}

// savedHosts imports captain-miao's hosts if miao has never saved any.
func (h *hub) savedHosts() []wire.HostSettings {
	hosts, err := loadHosts(h.dirs.Hosts())
	if !errors.Is(err, os.ErrNotExist) {
		h.damage = err
	} else if hosts, h.skipped = importHosts(h.dirs); len(hosts) > 0 {
		_ = saveHosts(h.dirs.Hosts(), hosts) // or else they are imported again
	}
	return hosts
}

func loadHosts(path string) ([]wire.HostSettings, error) {
	data, err := os.ReadFile(path)
	var file hostsFile
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file)
	}
	if err == nil {
		err = file.check()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved hosts in %s cannot be read (%w); mend or remove the file, then run `miao hub stop`", path, err)
	}
	return file.Hosts, nil
}

func (f hostsFile) check() error {
	if f.Format != hostsFormat {
		return fmt.Errorf("its format is %d, and this miao knows %d", f.Format, hostsFormat)
	}
	seen := map[string]bool{}
	for _, host := range f.Hosts {
		if err := host.Check(); err != nil {
			return err
		}
		if seen[host.Name] {
			return fmt.Errorf("it has two hosts named %s", host.Name)
		}
		seen[host.Name] = true
	}
	return nil
}

func saveHosts(path string, hosts []wire.HostSettings) error {
	data, err := json.MarshalIndent(hostsFile{hostsFormat, hosts}, "", "  ")
	if err == nil {
		err = renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("save the hosts: %w; check that this machine's disk is not full", err)
	}
	return nil
}
