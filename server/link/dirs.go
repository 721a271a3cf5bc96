package link

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"miao/internal/paths"
	"miao/internal/wire"
)

var recentDirs sync.Mutex

// changeRecent returns the recent directories. They are a convenience, so no failure is reported.
func (l *link) changeRecent(add, forget string) (recent []string) {
	recentDirs.Lock()
	defer recentDirs.Unlock()
	data, _ := os.ReadFile(l.store.RecentDirs())
	_ = json.Unmarshal(data, &recent)
	if add == "" && forget == "" {
		return recent
	}
	recent = slices.DeleteFunc(recent, func(dir string) bool { return dir == add || dir == forget })
	if add != "" {
		recent = slices.Insert(recent[:min(len(recent), wire.MaxDirs-1)], 0, add)
	}
	_ = renameio.WriteFile(l.store.RecentDirs(), wire.JSON(recent), 0o600)
	return recent
}

func (l *link) dirs(query wire.DirQuery) (wire.Dirs, error) {
	found := wire.Dirs{Recent: l.changeRecent("", query.Forget)}
	if query.Typed == "" {
		return found, nil
	}
	home := os.Getenv("HOME")
	resolve := func(path string) string {
		if path = paths.Expand(path, home); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(home, path)
	}
	isDir := func(path string) bool {
		info, err := os.Stat(resolve(path))
		return err == nil && info.IsDir()
	}
	found.Exists = isDir(query.Typed)
	parent, start := filepath.Split(query.Typed)
	if query.Typed == "~" {
		parent, start = "~/", ""
	}
	entries, _ := os.ReadDir(resolve(parent))
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, start) && (start != "" || name[0] != '.') && len(found.Completions) < wire.MaxDirs && isDir(parent+name) {
			found.Completions = append(found.Completions, parent+name)
		}
	}
	return found, nil
}
