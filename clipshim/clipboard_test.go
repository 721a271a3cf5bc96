package clipshim

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// standIn puts a script in place of a clipboard tool. The real xclip is used in internal/e2e.
func standIn(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":/usr/bin:/bin")
}

func TestWayland(t *testing.T) {
	t.Setenv("WAYLAND_DISPLAY", "stand-in")
	read := systemSource("linux", os.Getenv).image
	standIn(t, "wl-paste", `case "$*" in --list-types) printf 'text/html\nimage/jpeg\n';; *"--type image/jpeg") printf '\377\330\377rest';; esac`)
	if data, err := read(t.Context()); err != nil || sniff(data) != "image/jpeg" {
		t.Errorf("a JPEG: %q, %v", data, err)
	}
	for _, script := range []string{"echo 'Nothing is copied' >&2; exit 1", "echo text/plain"} {
		if standIn(t, "wl-paste", script); !errors.Is(second(read(t.Context())), ErrNoImage) {
			t.Errorf("%s: it does not read as no image", script)
		}
	}
	standIn(t, "wl-paste", `[ "$1" = --list-types ] && echo image/png || exec cat /dev/zero`)
	if _, err := read(t.Context()); err == nil || !strings.Contains(err.Error(), "64 MB") {
		t.Errorf("an endless image: %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := read(t.Context()); err == nil || !strings.Contains(err.Error(), "install wl-clipboard") {
		t.Errorf("no tool: %v", err)
	}
}

func TestMac(t *testing.T) {
	read := systemSource("darwin", os.Getenv).image
	standIn(t, "osascript", `[ "$1 $2 $3" = "-l JavaScript -e" ] && echo iVBORw0KGgo=`)
	if data, err := read(t.Context()); err != nil || sniff(data) != "image/png" {
		t.Errorf("a PNG: %q, %v", data, err)
	}
	if standIn(t, "osascript", "echo"); !errors.Is(second(read(t.Context())), ErrNoImage) {
		t.Error("an empty answer does not read as no image")
	}
}

func second(_ []byte, err error) error { return err }
