package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"miao/dashboard/words"
	"miao/internal/wire"
	"miao/transport/sshdial"
)

func (a *app) hostCommand() *cobra.Command {
	return group("host", "Manage the machines that miao reaches",
		a.hostAddCommand(), a.hostSetCommand(), a.hostLsCommand(), a.hostRmCommand(), a.hostLogCommand())
}

// hostFlags returns the function that applies the arguments and the flags that were given.
func hostFlags(cmd *cobra.Command) func(*wire.HostSettings, []string) error {
	options := cmd.Flags().String("options", "", "ssh's own arguments, such as '-p 2222 -J jump'")
	clipboard := cmd.Flags().String("clipboard", "off", "whether Ctrl-V sends the clipboard's image to this host: off, on or always")
	return func(s *wire.HostSettings, args []string) (err error) {
		if len(args) > 1 {
			s.Target = args[1]
		}
		if cmd.Flags().Changed("clipboard") {
			s.Clipboard = wire.Clipboard(strings.ToLower(*clipboard))
		}
		if cmd.Flags().Changed("options") {
			s.Options, err = sshdial.SplitOptions(*options)
		}
		if err = cmp.Or(err, s.Check()); err != nil {
			return misuse{err}
		}
		return nil
	}
}

func (a *app) hostAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "add NAME [TARGET]",
		Short:   "Save a host, connect to it and install the server",
		Long:    "Save a host, connect to it and install the server.\nTARGET is anything that ssh takes, and defaults to NAME.",
		Example: "  miao host add box --clipboard on\n  miao host add gpu me@gpu.example.com --options '-p 2222'",
		Args:    cobra.RangeArgs(1, 2),
	}
	apply := hostFlags(cmd)
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		settings := wire.HostSettings{Name: args[0], Target: args[0], Clipboard: wire.ClipboardOff}
		if err := apply(&settings, args); err != nil {
			return err
		}
		return a.connect(ctx, settings, a.desk.Client.AddHost)
	})
	return cmd
}

func (a *app) hostSetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "set NAME [TARGET]", Short: "Change a host's settings", Args: cobra.RangeArgs(1, 2)}
	apply := hostFlags(cmd)
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		host, err := a.desk.Host(ctx, args[0])
		if err == nil {
			err = apply(&host.HostSettings, args)
		}
		if err != nil {
			return err
		}
		return a.connect(ctx, host.HostSettings, a.desk.Client.SetHost)
	})
	return cmd
}

func (a *app) connect(ctx context.Context, settings wire.HostSettings, save func(context.Context, wire.HostSettings, func(wire.Progress)) (wire.Host, error)) error {
	meter := newMeter(settings.Name, true)
	host, err := save(ctx, settings, meter.show)
	meter.clear()
	if err != nil {
		return err
	}
	return a.print(host, fmt.Sprintf("%s is connected, with miao-server %s at %s", host.Name, host.ServerVersion, host.ServerPath))
}

func (a *app) hostLsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ls",
		Short: "List the hosts and their state",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			view, err := a.desk.Client.Watch(ctx)
			if err != nil {
				return err
			}
			defer view.Close()
			hosts := view.Settled(ctx).Hosts
			if hub, _ := a.desk.Client.HubStatus(ctx); hub.Problem != "" {
				note("%s", hub.Problem)
			}
			table := [][]string{{"NAME", "TARGET", "STATE", "LATENCY", "SESSIONS", "SERVER", "CLIPBOARD", "ERROR"}}
			for _, h := range hosts {
				table = append(table, []string{
					h.Name, h.Target, string(h.State), words.Latency(h), strconv.Itoa(h.Sessions), h.ServerVersion, words.Clipboard(h), h.Error,
				})
			}
			return a.print(hosts, words.Table(table))
		}),
	}
}

func (a *app) hostRmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rm NAME",
		Short: "Forget a host, and leave its sessions running",
		Args:  cobra.ExactArgs(1),
		RunE:  a.run(func(ctx context.Context, args []string) error { return a.desk.Client.RemoveHost(ctx, args[0]) }),
	}
}

func (a *app) hostLogCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "log NAME",
		Short: "Print what happened to a host's connection, with ssh's own words",
		Args:  cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			lines, err := a.desk.Client.HostLog(ctx, args[0])
			if err != nil {
				return err
			}
			var text strings.Builder
			for _, line := range lines {
				fmt.Fprintln(&text, line.Time.Local().Format(time.DateTime), line.Text)
			}
			return a.print(append([]wire.LogLine{}, lines...), text.String())
		}),
	}
}
