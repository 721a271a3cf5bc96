package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"miao/internal/wire"
	"miao/transport/client"
)

type hubStatus struct {
	Running bool `json:"running"`
	*wire.Hub
}

func (a *app) hubCommand() *cobra.Command {
	status := &cobra.Command{
		Use: "status", Short: "Say whether the hub runs, without starting it", Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			hub, err := a.desk.Client.HubStatus(ctx)
			if errors.Is(err, client.ErrNoHub) {
				return a.print(hubStatus{}, err.Error())
			} else if err != nil {
				return err
			}
			if hub.Problem != "" {
				note("%s", hub.Problem)
			}
			return a.print(hubStatus{true, &hub},
				fmt.Sprintf("the hub is running: pid %d, version %s, hosts %d, sessions %d", hub.PID, hub.Version, hub.Hosts, hub.Sessions))
		}),
	}
	stop := &cobra.Command{
		Use: "stop", Short: "Stop the hub; no session ends, and an open window starts it again", Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if _, err := a.desk.Client.StopHub(ctx); !errors.Is(err, client.ErrNoHub) {
				return err
			}
			return nil
		}),
	}
	run := &cobra.Command{
		Use: "run", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.Hub(cmd.Context()); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	return group("hub", "The background process that holds the connections", status, stop, run)
}
