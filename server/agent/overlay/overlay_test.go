package overlay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save replaces a file as agents do, so that a link is lost.
func save(t *testing.T, dir, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, "new"), []byte(content), 0o600))
	must(t, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, name)))
}

func content(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

func home(t *testing.T, name string, hooks any) Home {
	return For(t.TempDir(), t.TempDir(), Settings{Name: name, Hooks: hooks, Command: "ours"})
}

func TestSettingsSavedOnEitherSideAreKept(t *testing.T) {
	h := home(t, "config.toml", []any{table{"command": "ours"}})
	save(t, h.Real, "config.toml", "\ufeffmodel = 'a'\r\ngone = 1\r\n[keys]\r\nold = 'x'\r\n[[hooks]]\r\ncommand = 'theirs'\r\n")
	must(t, h.Sync())
	save(t, h.Dir, "config.toml", strings.NewReplacer("'a'", "'b'", "old =", "login = 'secret'\nold =").Replace(content(h.Dir, "config.toml")))
	const later = "model = 'a'\ntheme = 'dark'\n[keys]\nold = 'y'\n[[hooks]]\ncommand = 'theirs'\n"
	save(t, h.Real, "config.toml", later)
	for range 2 {
		must(t, h.Sync())
		got := strings.Join(strings.Fields(content(h.Dir, "config.toml")), " ")
		if want := "model = 'b' theme = 'dark' [[hooks]] command = 'theirs' [[hooks]] command = 'ours' [keys] login = 'secret' old = 'y'"; got != want {
			t.Fatalf("got %s", got)
		}
	}
	if content(h.Real, "config.toml") != later || Real(h.Dir) != h.Real {
		t.Errorf("the real file is now %q", content(h.Real, "config.toml"))
	}
}

func TestDamagedSettings(t *testing.T) {
	h := home(t, "settings.json", table{"Stop": []any{table{"command": "ours"}}})
	must(t, h.Sync())
	save(t, h.Dir, "settings.json", "{half")
	must(t, h.Sync())
	if saved, _ := filepath.Glob(h.Dir + "/" + own + "saved-*"); len(saved) != 1 || content(saved[0], "settings.json") != "{half" ||
		!strings.Contains(content(h.Dir, "settings.json"), "ours") {
		t.Errorf("saved %q, and wrote %s", saved, content(h.Dir, "settings.json"))
	}
	save(t, h.Real, "settings.json", "[")
	if err := h.Sync(); err == nil || !strings.Contains(err.Error(), h.Real) {
		t.Errorf("got %v", err)
	}
}

func TestFilesSavedInsideAreKept(t *testing.T) {
	h := home(t, "settings.json", table{})
	save(t, h.Real, ".env", "old key")
	must(t, os.Chtimes(filepath.Join(h.Real, ".env"), time.Time{}, time.Unix(1, 0)))
	must(t, h.Sync())
	save(t, h.Dir, ".env", "new key")
	save(t, h.Dir, "login", "token")
	must(t, h.Sync())
	got := [4]string{content(h.Real, ".env"), content(h.Dir, ".env"), content(h.Real, "login"), content(h.Dir, "login")}
	if got != [4]string{"old key", "new key", "token", "token"} {
		t.Fatalf("got %q", got)
	}
	must(t, os.Chtimes(filepath.Join(h.Real, ".env"), time.Time{}, time.Now().Add(time.Hour)))
	must(t, h.Sync())
	if saved, _ := filepath.Glob(h.Dir + "/" + own + "saved-*"); len(saved) != 1 || content(saved[0], ".env") != "new key" || content(h.Dir, ".env") != "old key" {
		t.Errorf("after an edit outside: saved %q, and have %q", saved, content(h.Dir, ".env"))
	}
}
