package client

import (
	"context"
	"slices"

	"miao/internal/plain"
	"miao/internal/wire"
)

// Mark pins a row, or marks it as needing the user.
func (c *Client) Mark(ctx context.Context, row wire.Row, mark wire.Mark) error {
	return c.change(ctx, row, wire.KindMark, "mark", mark)
}

// HostDirs returns a host's recent directories and completions, leaving out any that are not plain text.
func (c *Client) HostDirs(ctx context.Context, host string, query wire.DirQuery) (dirs wire.Dirs, err error) {
	err = c.call(ctx, wire.Open{Kind: wire.KindDirs, Host: host}, query, &dirs, nil)
	for _, list := range []*[]string{&dirs.Recent, &dirs.Completions} {
		*list = slices.DeleteFunc((*list)[:min(len(*list), wire.MaxDirs)], func(dir string) bool { return plain.Line(dir) != dir })
	}
	return dirs, At(host, "list directories", err)
}
