package repo

import (
	"errors"
	"os"
	"testing"

	"miao/internal/wire"
)

func TestRollbackRestoresFilesOnlyAndCanBeUndone(t *testing.T) {
	before := files{"edited": "1", "deleted": "1", ".gitignore": "*.log\n"}
	r := newMachine(t).repository("app", before)
	r.write(files{"notes": "mine"})
	taken := r.checkpoint()
	r.remove("deleted", "notes")
	r.commit(files{"committed": "2"})
	r.write(files{"edited": "2", "deep/er/new": "2", "debug.log": "2"})
	r.git("add", "edited")
	after, state := r.files(), r.gitState()

	result := r.rollback(taken)
	r.same(r.files(), before.with(files{"notes": "mine", "debug.log": "2"}))
	r.same(r.gitState(), state)
	r.same(result.Restored, []string{"deleted", "edited", "notes"})
	r.same(result.Removed, []string{"committed", "deep/er/new"})
	r.same(os.IsNotExist(errorOf(os.Stat(r.path("deep")))), true)
	r.same(r.log, []AuditEntry{{
		Time: r.clock, Kind: wire.KindReviewRollback, Repo: r.dir, SHA: taken.SHA, Undo: result.Undo.SHA,
		Files: []string{"committed", "deep/er/new", "deleted", "edited", "notes"},
	}})

	r.rollback(result.Undo)
	r.same(r.files(), after)
}

func TestRollbackSparesWhatIsIgnoredThenOrNow(t *testing.T) {
	r := newMachine(t).repository("app", files{".gitignore": ".env\n*.o\n", "build": "a file"})
	r.write(files{".env": "secret", "cache": "1"})
	taken := r.checkpoint()
	r.remove("build")
	r.write(files{".gitignore": "cache\n*.o\n", "cache": "22", "build/main.o": "object"})
	r.same(summary(r.diffSince(taken)), []string{"added .env +1 -0", "modified .gitignore +1 -1", "deleted build +0 -1", "modified cache +1 -1"})
	r.same(r.rollback(taken).Kept, []string{".env", "build", "cache"})
	r.same(r.files(), files{".gitignore": ".env\n*.o\n", ".env": "secret", "cache": "22", "build/main.o": "object"})
}

func TestRollbackDoesNotWriteThroughASymlink(t *testing.T) {
	r := newMachine(t).repository("app", files{"dir/a": "1"})
	elsewhere := r.at(r.home + "/elsewhere")
	elsewhere.write(files{"a": "precious"})
	taken := r.checkpoint()
	r.write(files{"dir": "-> " + elsewhere.dir})
	r.rollback(taken)
	r.same(r.files(), files{"dir/a": "1"})
	r.same(elsewhere.files(), files{"a": "precious"})
}

func TestRollbackKeepsAPrivateFilePrivate(t *testing.T) {
	r := newMachine(t).repository("app", files{"key": "1"})
	taken := r.checkpoint()
	r.write(files{"key": "22"})
	r.check(os.Chmod(r.path("key"), 0o600))
	r.rollback(taken)
	info, err := os.Stat(r.path("key"))
	r.check(err)
	r.same(info.Mode(), os.FileMode(0o600))
}

func TestRollbackWithTheGitFolderOnAnotherFileSystem(t *testing.T) {
	m := newMachine(t)
	other, err := os.MkdirTemp("/dev/shm", "miao-test-")
	if err != nil {
		t.Skip("there is no second file system:", err)
	}
	defer func() { m.check(os.RemoveAll(other)) }()
	before := files{"run": "#!/bin/sh\n", "link": "-> run"}
	r := m.repository("app", before)
	r.git("clone", "-q", "--separate-git-dir", other+"/git", r.dir, r.dir+"-split")
	r = m.at(r.dir + "-split")
	taken := r.checkpoint()
	r.become(files{"link": "a file"})
	r.rollback(taken)
	r.same(r.files(), before)
}

func TestFiltersApplyAndAFailingOneChangesNothing(t *testing.T) {
	r := newMachine(t).repository("app", files{".gitattributes": "*.rot filter=rot\n"})
	r.git("config", "filter.rot.clean", "tr a-z n-za-m")
	r.git("config", "filter.rot.smudge", "false")
	r.git("config", "filter.rot.required", "true")
	r.write(files{"a": "1", "z.rot": "hello"})
	taken := r.checkpoint()
	r.same(r.git("cat-file", "blob", taken.SHA+":z.rot"), "uryyb")
	r.write(files{"a": "22", "z.rot": "bye"})
	r.unchangedBy(func() {
		r.refused(errorOf(r.Rollback(t.Context(), wire.CheckpointRef{Repo: r.dir, SHA: taken.SHA})), "", "filter")
	})
	r.git("config", "filter.rot.smudge", "tr a-z n-za-m")
	r.rollback(taken)
	r.same(r.files()["z.rot"], "hello")
}

func TestNothingChangesWithoutAnAuditEntry(t *testing.T) {
	r := newMachine(t).repository("app", files{"a": "1"})
	taken, m := r.checkpoint(), r.launch(1)[0]
	m.write(files{"b": "1"})
	r.write(files{"a": "22"})
	r.audit = func(AuditEntry) error { return errors.New("disk full") }
	r.unchangedBy(func() {
		r.refused(errorOf(r.Rollback(t.Context(), wire.CheckpointRef{Repo: r.dir, SHA: taken.SHA})), "", "audit log cannot be written: disk full")
		r.refused(m.tryMerge(), "", "audit log cannot be written: disk full")
	})
}
