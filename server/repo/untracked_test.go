package repo

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"miao/internal/wire"
	"miao/server/repo/git"
)

// listsQuickly reports whether the quick search has an answer, and fails if that is not git's.
func (f folder) listsQuickly() bool {
	f.t.Helper()
	w, err := git.Open(f.t.Context(), f.env, f.dir)
	f.check(err)
	names, ok := w.QuickUntracked(f.t.Context(), f.home+"/no index")
	if ok {
		gits, err := w.Fields(f.t.Context(), "ls-files", "-z", "--others", "--exclude-standard")
		f.check(err)
		f.same(names, gits)
	}
	return ok
}

func onlyOnLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere, git does the whole search")
	}
}

var ordinary = files{".gitignore": "*.o\n!keep.o\nbuild/\n\\!x\n", "README": "1\n", "a/.gitignore": "/local\n", "a/b/c": "1\n", "a.b": "1\n", "a0": "-> a"}

func TestTheQuickSearchAnswersForAnOrdinaryWorktree(t *testing.T) {
	onlyOnLinux(t)
	t.Parallel()
	for name, change := range map[string]func(folder){
		"nothing new": func(folder) {},
		"new files": func(r folder) {
			r.write(files{"new": "", "a/b/new": "", "a/d/e/f": "", "link": "-> a", ":!*": "", "é\xff": "", "!x": ""})
		},
		"one file, inside": func(r folder) { r.write(files{"a/b/new": ""}) },
		"ignored files": func(r folder) {
			r.write(files{"x.o": "", "a/b/keep.o": "", "build/x": "", "a/build": "", "a/local": "", "a/b/local": "", "d/x.o": "", "a/b/build": "-> .."})
		},
		"ignored by the user": func(r folder) {
			r.write(files{"../.config/git/ignore": "x", ".git/info/exclude": "y", "x": "", "y": "", "z": ""})
		},
		"deleted files":         func(r folder) { r.remove("a/b", "README", ".gitignore"); r.write(files{"x.o": ""}) },
		"a file left untracked": func(r folder) { r.git("rm", "-q", "--cached", "a/b/c") },
		"a pipe":                func(r folder) { r.check(syscall.Mkfifo(r.path("a/pipe"), 0o600)) },
		"an empty folder":       func(r folder) { r.check(os.Mkdir(r.path("empty"), 0o700)) },
		"a nested repository":   func(r folder) { r.repository("app/a/nested", files{"x": ""}) },
		"a submodule": func(r folder) {
			r.git("submodule", "-q", "add", r.repository("lib", files{"x": ""}).dir, "a/b/lib")
			r.write(files{"a/b/lib/new": "", "a/b/lib.new": ""})
		},
		"a tracked file in an ignored folder": func(r folder) {
			r.write(files{"build/tracked": "", "build/new": ""})
			r.git("add", "-f", "build/tracked")
		},
		"a folder that takes several reads": func(r folder) {
			for n := range 400 {
				r.write(files{fmt.Sprintf("a/%0200d", n): ""})
			}
			r.git("add", "a")
			for n := range 60 {
				r.write(files{fmt.Sprint("a/new", n): "", fmt.Sprint("a/", n, ".o/x"): ""})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newMachine(t).repository("app", ordinary)
			change(r)
			r.same(r.listsQuickly(), true)
		})
	}
}

func TestTheQuickSearchLeavesWhatIsUnusualToGit(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(folder){
		"no index":                       func(r folder) { r.remove(".git/index") },
		"index version 4":                func(r folder) { r.git("update-index", "--index-version=4") },
		"a split index":                  func(r folder) { r.git("update-index", "--split-index") },
		"assume-unchanged":               func(r folder) { r.git("update-index", "--assume-unchanged", "a/b/c") },
		"skip-worktree":                  func(r folder) { r.git("update-index", "--skip-worktree", "a/b/c") },
		"a folder in a file's place":     func(r folder) { r.remove("README"); r.write(files{"README/x": ""}) },
		"a link in a folder's place":     func(r folder) { r.write(files{"a/b": "-> .."}) },
		"another letter case":            func(r folder) { r.write(files{"Readme": ""}) },
		"a tracked repository":           func(r folder) { r.repository("app/a/b", files{"x": ""}) },
		"folders that differ in case":    func(r folder) { r.commit(files{"A/x": ""}); r.write(files{"a/x": ""}) },
		"a .git in capitals":             func(r folder) { r.write(files{"a/.GIT": ""}) },
		"a new folder that is not ASCII": func(r folder) { r.write(files{"é/x": ""}) },
		"many ignored files": func(r folder) {
			for n := range 101 {
				r.write(files{fmt.Sprint(n, ".o"): ""})
			}
		},
		"many new folders": func(r folder) {
			for n := range 20 {
				r.write(files{fmt.Sprint(n): ""})
			}
			r.git("add", ".")
			for n := range 101 {
				r.write(files{fmt.Sprint("a/", n, "/x"): ""})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newMachine(t).repository("app", ordinary)
			change(r)
			r.same(r.listsQuickly(), false)
		})
	}
}

func TestTheQuickSearchFindsWhatGitDoes(t *testing.T) {
	onlyOnLinux(t)
	t.Parallel()
	name := rapid.SampledFrom([]string{"a", "a.b", "a0", "b c", "d", "e", ":!x", "*", "[a]", "!a", "-\n\"\\"})
	rules := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a*", "!a0", "/d", "e/", "!e", "d/*", "*", "!*/", "**/d/e", `\!a`, `\*`, "d/**", "!", "/"}), 1, 3)
	add := func(t *rapid.T, r folder) {
		for _, path := range rapid.SliceOfN(rapid.SliceOfN(name, 1, 4), 4, 12).Draw(t, "paths") {
			file, text := strings.Join(path, "/"), rapid.SampledFrom([]string{"", "-> ."}).Draw(t, "content")
			if rapid.IntRange(0, 4).Draw(t, "ignores") == 0 {
				file, text = file+"/.gitignore", strings.Join(rules.Draw(t, "rules"), "\n")
			}
			if !slices.ContainsFunc(keysOf(r.files()), func(other string) bool {
				return strings.HasPrefix(file, other+"/") || strings.HasPrefix(other, file+"/")
			}) {
				r.write(files{file: text})
			}
		}
	}
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		r := machineIn(t, tempDir()).repository("app", files{".gitignore": strings.Join(rules.Draw(t, "rules"), "\n")})
		add(t, r)
		r.git("add", "-f", ".")
		add(t, r)
		r.git("config", "core.ignoreCase", fmt.Sprint(rapid.Bool().Draw(t, "ignoreCase")))
		r.same(r.listsQuickly(), true)
	})
}

func TestWhateverTheQuickSearchSaysOfLetterCaseIsTrue(t *testing.T) {
	t.Parallel()
	path := rapid.StringMatching(`([aA]/){1,2}[xX]`)
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		r := machineIn(t, tempDir()).repository("app", files{path.Draw(t, "one"): "", path.Draw(t, "other"): ""})
		r.git("config", "core.ignoreCase", "true")
		r.write(files{path.Draw(t, "new"): ""})
		r.listsQuickly()
	})
}

func TestOnlyADiffTakesTheQuickSearch(t *testing.T) {
	onlyOnLinux(t)
	r := newMachine(t).repository("app", files{"a": "1\n"})
	realGit, err := exec.LookPath("git")
	r.check(err)
	home := r.at(r.home)
	home.write(files{"bin/git": fmt.Sprintf("#!/bin/sh\necho \"$*\" >>\"$HOME/asked\"\nexec %q \"$@\"\n", realGit)})
	r.env = r.env.With("PATH", home.path("bin"))
	searchesIn := func(act func()) string {
		home.remove("asked")
		act()
		asked, err := os.ReadFile(home.path("asked"))
		r.check(err)
		return fmt.Sprint("quick ", strings.Count(string(asked), "check-ignore"), ", whole ", strings.Count(string(asked), "--others"))
	}
	r.write(files{"new": "1\n"})
	var taken wire.Checkpoint
	r.same(searchesIn(func() { taken = r.checkpoint() }), "quick 0, whole 1")
	r.same(searchesIn(func() { r.diffSince(taken) }), "quick 1, whole 0")
}
