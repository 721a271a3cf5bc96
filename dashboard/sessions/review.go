package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"miao/dashboard/words"
	"miao/internal/paths"
	"miao/internal/plain"
	"miao/internal/wire"
	"miao/transport/client"
)

// listPatience keeps one stalled host from holding up the list of all.
const listPatience = 20 * time.Second

// Repos returns the git work of a host, which is the default one if name is empty.
func (d Desk) Repos(ctx context.Context, name string) (client.Repos, error) {
	host, err := d.Host(ctx, cmp.Or(name, d.DefaultHost()))
	return d.Client.Repos(host.Name, environment(host)), err
}

// RepoAt is Repos, with dir as that host must be given it.
func (d Desk) RepoAt(ctx context.Context, name, dir string) (client.Repos, string, error) {
	host, err := d.Host(ctx, cmp.Or(name, d.DefaultHost()))
	if err == nil && host.Can(wire.SharesFiles) && dir != "~" && !strings.HasPrefix(dir, "~/") {
		dir, err = filepath.Abs(dir)
	}
	return d.Client.Repos(host.Name, environment(host)), cmp.Or(dir, "~"), err
}

// FleetRequest says what fleet to launch.
type FleetRequest struct {
	Host, Dir, Task string
	Agents          []string
}

// LaunchFleet gives one task to several agents. progress may be nil.
func (d Desk) LaunchFleet(ctx context.Context, r FleetRequest, progress func(wire.Progress)) (wire.Fleet, error) {
	repos, dir, err := d.RepoAt(ctx, r.Host, r.Dir)
	if err != nil {
		return wire.Fleet{}, err
	}
	request := wire.FleetLaunch{
		ID: d.hostMark(repos.Host()) + wire.NewID()[:6], Dir: dir, Task: r.Task, Args: d.Config.AgentArgs, Start: d.startOn(wire.Host{}, false),
	}
	for _, agent := range r.Agents {
		request.Agents = append(request.Agents, strings.ToLower(strings.TrimSpace(agent)))
	}
	return repos.Launch(ctx, request, progress)
}

// hostMark starts the id of each fleet launched from here, so that finding its host takes no round trip.
func (d Desk) hostMark(host string) string { return d.Client.Dirs().Owner(host)[:4] }

// ReposOfFleet returns the git work of the host that has a fleet. It searches only if host is empty.
func (d Desk) ReposOfFleet(ctx context.Context, host, id string) (client.Repos, error) {
	if host != "" {
		return d.Repos(ctx, host)
	}
	state, err := d.stateNow(ctx)
	if err != nil {
		return client.Repos{}, err
	}
	for _, host := range state.Hosts {
		if strings.HasPrefix(id, d.hostMark(host.Name)) {
			return d.Client.Repos(host.Name, environment(host)), nil
		}
	}
	all, err := d.Reviews(ctx, "")
	found := slices.DeleteFunc(all.Fleets, func(f wire.Fleet) bool { return f.ID != id })
	switch {
	case err != nil:
		return client.Repos{}, err
	case len(found) == 0:
		return client.Repos{}, errors.New(strings.Join(append([]string{fmt.Sprintf("there is no fleet %q; see `miao fleet list`", id)}, all.Problems...), "\n"))
	case len(found) > 1:
		return client.Repos{}, fmt.Errorf("both %s and %s have a fleet %s; choose one with --host", found[0].Host, found[1].Host, id)
	}
	return d.Repos(ctx, found[0].Host)
}

func (d Desk) stateNow(ctx context.Context) (client.State, error) {
	view, err := d.Client.Watch(ctx)
	if err != nil {
		return client.State{}, err
	}
	defer view.Close()
	state, _ := view.State()
	return state, nil
}

// Reviews is all that can be reviewed, newest first.
type Reviews struct {
	Fleets      []wire.Fleet      `json:"fleets"`
	Checkpoints []wire.Checkpoint `json:"checkpoints"`
	// Problems says what may be missing, and why.
	Problems []string `json:"problems,omitempty"`

	homes map[string]string
}

// Abbreviate writes a host's path as its rows would.
func (r Reviews) Abbreviate(host, path string) string { return paths.Abbreviate(path, r.homes[host]) }

// Reviews lists one host, or every connected one if only is empty.
func (d Desk) Reviews(ctx context.Context, only string) (Reviews, error) {
	all := Reviews{Fleets: []wire.Fleet{}, Checkpoints: []wire.Checkpoint{}, homes: map[string]string{}}
	hosts, err := d.hostsToList(ctx, only)
	if err != nil {
		return all, err
	}
	found, failures := make([]wire.Reviews, len(hosts)), make([]error, len(hosts))
	var asking sync.WaitGroup
	for i, host := range hosts {
		if only != "" || host.State == wire.HostConnected {
			asking.Go(func() {
				ctx, cancel := context.WithTimeout(ctx, listPatience)
				defer cancel()
				found[i], failures[i] = d.Client.Repos(host.Name, environment(host)).List(ctx)
			})
		} else if !host.Suspended {
			failures[i] = errors.New(words.Trouble(host))
		}
	}
	asking.Wait()
	for i, host := range hosts {
		if failures[i] != nil && only != "" {
			return all, failures[i]
		} else if failures[i] != nil {
			all.Problems = append(all.Problems, failures[i].Error())
		}
		for _, problem := range found[i].Problems {
			all.Problems = append(all.Problems, host.Name+": "+problem)
		}
		all.Fleets, all.Checkpoints = append(all.Fleets, found[i].Fleets...), append(all.Checkpoints, found[i].Checkpoints...)
		all.homes[host.Name] = found[i].Home
	}
	slices.SortStableFunc(all.Fleets, func(a, b wire.Fleet) int { return b.Time.Compare(a.Time) })
	slices.SortStableFunc(all.Checkpoints, func(a, b wire.Checkpoint) int { return b.Time.Compare(a.Time) })
	return all, ctx.Err()
}

func (d Desk) hostsToList(ctx context.Context, only string) ([]wire.Host, error) {
	if only != "" {
		host, err := d.Host(ctx, only)
		return []wire.Host{host}, err
	}
	view, err := d.Client.Watch(ctx)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	return view.Settled(ctx).Hosts, nil
}

// Crew lists the agents that are installed on a host.
func (d Desk) Crew(ctx context.Context, name string) ([]string, error) {
	host, err := d.Host(ctx, name)
	if err != nil {
		return nil, err
	}
	found, err := d.Client.Inspect(ctx, name, environment(host))
	return slices.DeleteFunc(d.Config.AgentIDs(), func(id string) bool { return found.Agents[id] == "" }), err
}

// Comment types text into a member's session or, if session is empty, into that of
// the one agent at work in dir, which is as rows have it. It returns the row.
func (d Desk) Comment(ctx context.Context, host, session, dir, text string) (wire.Row, error) {
	state, err := d.stateNow(ctx)
	if err != nil {
		return wire.Row{}, err
	}
	rows := slices.DeleteFunc(state.Rows, func(r wire.Row) bool {
		isAgent := r.Agent != "" && r.Agent != wire.Shell && r.Status != wire.StatusExited
		return r.Host != host || !isAgent || r.ID != session && (session != "" || !strings.HasPrefix(r.Dir+"/", dir+"/"))
	})
	switch {
	case len(rows) == 0:
		return wire.Row{}, fmt.Errorf("%s: send a comment: no agent is running in %s; see `miao resume`", host, dir)
	case len(rows) > 1:
		return wire.Row{}, fmt.Errorf("%s: send a comment: %d agents are running in %s; use `miao send`", host, len(rows), dir)
	}
	return rows[0], d.Client.Send(ctx, rows[0], wire.Send{Text: plain.Line(text), Enter: true})
}
