package cli

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"miao/dashboard/words"
	"miao/internal/wire"
	"miao/transport/client"
)

func (a *app) lsCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "ls",
		Short: "List the sessions on all hosts, most urgent first",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			view, err := a.desk.Client.Watch(ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			state := view.Settled(ctx)
			if watch {
				return a.watch(ctx, view)
			}
			noteTrouble(state)
			return a.printRows(state.Rows)
		}),
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "print again on each change")
	return cmd
}

// noteTrouble says whose rows may be missing or out of date.
func noteTrouble(state client.State) {
	for _, host := range state.Hosts {
		if host.State != wire.HostConnected && !host.Suspended {
			note("%s", words.Trouble(host))
		}
	}
}

func (a *app) watch(ctx context.Context, view *client.View) error {
	var shown []wire.Row
	for first := true; ; first = false {
		state, err := view.Await(ctx, func(s client.State) bool { return first || !reflect.DeepEqual(s.Rows, shown) })
		if err != nil {
			return nil //nolint:nilerr // a signal is how a watch ends
		}
		if shown = state.Rows; !a.json && term.IsTerminal(int(os.Stdout.Fd())) {
			fmt.Print("\x1b[H\x1b[J")
		}
		if err := a.printRows(shown); err != nil {
			return err
		}
	}
}

func (a *app) printRows(rows []wire.Row) error {
	return a.print(append([]wire.Row{}, rows...), words.Sessions(rows, time.Now()))
}

func (a *app) waitCommand() *cobra.Command {
	var names []string
	var timeout duration
	cmd := &cobra.Command{
		Use:   "wait SESSION --status STATUS[,STATUS...]",
		Short: "Block until a session has one of these statuses",
		Args:  cobra.ExactArgs(1),
	}
	cmd.Flags().StringSliceVar(&names, "status", nil, "the statuses to wait for")
	cmd.Flags().Var(&timeout, "timeout", "give up after this long, such as 90s or 5m")
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		wanted, err := parseStatuses(names)
		if err != nil {
			return err
		}
		view, err := a.desk.Client.Watch(ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		began := time.Now()
		row, err := a.find(ctx, view, args[0])
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("timeout") {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, began.Add(time.Duration(timeout)))
			defer cancel()
		}
		return a.wait(ctx, view, row, wanted)
	})
	return cmd
}

func (a *app) wait(ctx context.Context, view *client.View, row wire.Row, wanted []wire.Status) error {
	_, err := view.Await(ctx, func(s client.State) bool {
		if now, present := s.Row(row.Ref()); present {
			row = now
		} else if _, present := s.Host(row.Host); present {
			row.Status = wire.StatusExited
		} else {
			return true
		}
		return slices.Contains(wanted, row.Status) || row.Status == wire.StatusExited || row.Status == wire.StatusLost
	})
	switch {
	case slices.Contains(wanted, row.Status):
		return a.print(row, string(row.Status))
	case err != nil:
		return fmt.Errorf("%s: wait for %s: timed out; it is %s", row.Host, row.Label(), words.Status(row))
	}
	return fmt.Errorf("%s: wait for %s: it is %s, and will not change; see `miao ls`", row.Host, row.Label(), words.Status(row))
}

func parseStatuses(names []string) (statuses []wire.Status, err error) {
	for _, name := range names {
		status := wire.Status(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(wire.Statuses, status) {
			return nil, misusef("there is no status %q; choose from %s", name, strings.Trim(fmt.Sprint(wire.Statuses), "[]"))
		}
		statuses = append(statuses, status)
	}
	if len(statuses) == 0 {
		return nil, misusef("say what to wait for with --status")
	}
	return statuses, nil
}

// duration is a flag that takes a bare number as seconds.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return fmt.Errorf("use a time such as 90s or 5m")
	}
	*d = duration(parsed)
	return nil
}
