package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"miao/internal/wire"
	"miao/server/repo/git"
)

// Killer ends sessions.
type Killer interface {
	// Kill returns once the session's processes are gone. For a session that
	// does not exist, it returns nil or an error with wire.CodeNotFound.
	Kill(ctx context.Context, session string) error
}

// Clean removes a fleet's sessions, worktrees, branches and record. Unless
// forced, it is refused while a member is pending. If it fails, it can be asked again.
func (h *Host) Clean(ctx context.Context, request wire.FleetClean, sessions Killer) error {
	return h.withFleet(ctx, request.ID, func(fleet fleetRecord) error {
		var pending []string
		for _, member := range fleet.Members {
			if member.Review == wire.ReviewPending {
				pending = append(pending, fmt.Sprintf("%d (%s)", member.N, member.Agent))
			}
		}
		if len(pending) > 0 && !request.Force {
			return wire.Errorf(wire.CodeDenied, "fleet %s has members pending review: %s; merge or discard them, or lose their work with --force",
				fleet.ID, strings.Join(pending, ", "))
		}
		return h.dismantle(ctx, fleet, sessions)
	})
}

// dismantle removes whatever there is of a fleet, its record last.
func (h *Host) dismantle(ctx context.Context, fleet fleetRecord, sessions Killer) error {
	runner, err := git.At(h.env, fleet.CommonDir)
	if err != nil {
		return err
	}
	for _, member := range fleet.Members {
		if err := sessions.Kill(ctx, member.Session); err != nil && wire.CodeOf(err) != wire.CodeNotFound {
			return fmt.Errorf("ending the session of member %d: %w", member.N, err)
		}
	}
	for _, member := range fleet.Members {
		if err := errors.Join(removeWorktree(fleet.CommonDir, member.Dir), h.unregister(member.Dir)); err != nil {
			return err
		}
		// The folder stays while other fleets, or the user, have something in it.
		_ = syscall.Rmdir(filepath.Dir(member.Dir))
	}
	if _, err := os.Stat(fleet.CommonDir); !errors.Is(err, fs.ErrNotExist) {
		if err := removeRefs(ctx, runner, fleet); err != nil {
			return err
		}
		// What is left of the members' checkpoints goes with the next one taken.
		_ = h.evict(ctx, runner, fleet.CommonDir)
	}
	return os.Remove(h.fleetPath(fleet.ID))
}

// removeWorktree does what `git worktree remove` does, which gives up on one
// that is damaged or has read-only folders. It spares a folder that is not the repository's.
func removeWorktree(commonDir, dir string) error {
	var gitDirs []string
	for gitDir, place := range git.Linked(commonDir) {
		if place == dir {
			gitDirs = append(gitDirs, gitDir)
		}
	}
	if len(gitDirs) == 0 && !git.IsLinkedTo(dir, commonDir) {
		return nil
	}
	for _, folder := range append([]string{dir}, gitDirs...) {
		if err := forceRemove(folder); err != nil {
			return err
		}
	}
	return nil
}

func forceRemove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Some package caches make their folders read-only.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

func removeRefs(ctx context.Context, runner git.Runner, fleet fleetRecord) error {
	for _, member := range fleet.Members {
		err := runner.Do(ctx, "show-ref", "--quiet", "--verify", "refs/heads/"+member.Branch)
		if git.SaidNo(err) {
			continue
		} else if err == nil {
			// Unlike update-ref, this spares a branch that the user has checked out.
			err = runner.Do(ctx, "branch", "-D", member.Branch)
		}
		if err != nil {
			return err
		}
	}
	return runner.Do(ctx, "update-ref", "-d", baselineRefs+fleet.ID)
}
