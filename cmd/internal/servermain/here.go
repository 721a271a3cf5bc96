package servermain

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"miao/dashboard/attach"
	"miao/dashboard/words"
	"miao/internal/keys"
	"miao/internal/wire"
	"miao/server/link"
	"miao/server/state"
)

// flags takes the known flags out of args, and reports whether that left count arguments.
func flags(args []string, count int, known map[string]*bool) ([]string, bool) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		if known[arg] != nil {
			*known[arg] = true
		}
		return known[arg] != nil
	})
	return args, len(args) == count
}

func list(ctx context.Context, store state.Store, args []string) error {
	var asJSON bool
	if _, ok := flags(args, 0, map[string]*bool{"--json": &asJSON}); !ok {
		return errUsage
	}
	rows, err := link.Rows(ctx, store)
	if err != nil {
		return err
	}
	if asJSON {
		_, err = fmt.Printf("%s\n", wire.JSON(rows))
	} else {
		_, err = fmt.Println(words.Sessions(rows, time.Now()))
	}
	return err
}

func attachHere(ctx context.Context, store state.Store, args []string) (int, error) {
	options := attach.Options{DetachKey: keys.DefaultDetach}
	args, ok := flags(args, 1, map[string]*bool{"--steal": &options.Steal, "--read-only": &options.ReadOnly})
	if !ok {
		return 0, errUsage
	}
	rows, err := link.Rows(ctx, store)
	if err != nil {
		return 0, err
	}
	row, err := wire.Find(rows, args[0])
	if err != nil {
		return 0, fmt.Errorf("%w; see `miao-server ls`", err)
	}
	options.Session = wire.Ref{ID: row.ID}
	options.Dial = func(context.Context) (*wire.Conn, error) { return store.Dial(row.ID) }
	result, err := attach.Run(ctx, os.Stdin, os.Stdout, options)
	if result.Exit == nil {
		return 0, err
	}
	if result.IsCleanEnd() {
		if conn, err := store.Dial(row.ID); err == nil {
			_ = conn.Call(ctx, wire.Open{Kind: wire.KindDismiss, Session: row.ID}, wire.None{}, &wire.None{}, nil) // at worst the row stays
		}
	}
	return result.Exit.Code, err
}
