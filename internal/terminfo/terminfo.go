// Package terminfo finds and installs compiled terminal descriptions.
package terminfo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"miao/internal/lazy"
	"miao/internal/proc"
)

// Fallback is the TERM of a session whose host lacks the user's own.
const Fallback = "xterm-256color"

// maxEntry is twice what ncurses reads.
const maxEntry = 64 << 10

const maxName = 128

var nameForm = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._+-]*$`)

func isName(name string) bool { return len(name) <= maxName && nameForm().MatchString(name) }

// subfolders are where an entry may be. macOS names them in hex.
func subfolders(name string) []string { return []string{name[:1], fmt.Sprintf("%02x", name[0])} }

// Find returns the file that a program with this environment would read for name, or "".
func Find(name string, env proc.Env) string {
	if !isName(name) || name == "dumb" {
		return ""
	}
	folders := append([]string{env.Get("TERMINFO"), filepath.Join(env.Get("HOME"), ".terminfo")}, filepath.SplitList(env.Get("TERMINFO_DIRS"))...)
	for _, folder := range append(folders, "/etc/terminfo", "/lib/terminfo", "/usr/share/terminfo") {
		for _, sub := range subfolders(name) {
			path := filepath.Join(folder, sub, name)
			if info, err := os.Stat(path); err == nil && folder != "" && info.Mode().IsRegular() && info.Size() <= maxEntry {
				return path
			}
		}
	}
	return ""
}

// Install writes an entry under ~/.terminfo.
func Install(name string, entry []byte, home string) (err error) {
	if !isName(name) || len(entry) > maxEntry {
		return fmt.Errorf("%q is not a terminfo entry", name)
	}
	for _, sub := range subfolders(name) {
		folder := filepath.Join(home, ".terminfo", sub)
		err = errors.Join(err, os.MkdirAll(folder, 0o700), renameio.WriteFile(filepath.Join(folder, name), entry, 0o600, renameio.WithTempDir(folder)))
	}
	return err
}
