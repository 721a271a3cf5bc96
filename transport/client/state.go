package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"miao/internal/wire"
)

// Rows are incomplete while a host is connecting. A listing waits for that
// briefly, and a search for a session that has not been seen waits longer.
const (
	listPatience = 5 * time.Second
	findPatience = 20 * time.Second
)

// State is what the hub knew at one moment.
type State struct {
	// Hosts has this machine first, then the rest by name.
	Hosts []wire.Host
	// Rows has the most urgent first.
	Rows []wire.Row
}

func byName(a, b wire.Host) int {
	order := func(h wire.Host) string {
		if h.Name == wire.LocalHost {
			return ""
		}
		return h.Name
	}
	return cmp.Compare(order(a), order(b))
}

// Host returns the host with the name.
func (s State) Host(name string) (wire.Host, bool) {
	return first(s.Hosts, func(h wire.Host) bool { return h.Name == name })
}

// Row returns a session's row.
func (s State) Row(ref wire.Ref) (wire.Row, bool) {
	return first(s.Rows, func(r wire.Row) bool { return r.Ref() == ref })
}

func first[T any](list []T, matches func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i], true
	}
	return found, false
}

func (s State) isSettled() bool {
	return !slices.ContainsFunc(s.Hosts, func(h wire.Host) bool { return h.State == wire.HostConnecting })
}

// Settled returns the state once no host is still connecting, or after a few seconds.
func (v *View) Settled(ctx context.Context) State {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	state, _ := v.Await(ctx, State.isSettled)
	return state
}

// Find returns the one session that an id, a unique id prefix, a name or HOST/NAME stands for.
func (v *View) Find(ctx context.Context, session string) (wire.Row, error) {
	// A name may also be in use on a host that is still connecting.
	isCertain := func(s State) bool {
		found := wire.Matches(s.Rows, session)
		return s.isSettled() || len(found) == 1 && (found[0].ID == session || strings.HasPrefix(session, found[0].Host+"/"))
	}
	isSeen := func(s State) bool { return s.isSettled() || len(wire.Matches(s.Rows, session)) > 0 }
	short, cancelShort := context.WithTimeout(ctx, listPatience)
	defer cancelShort()
	long, cancelLong := context.WithTimeout(ctx, findPatience)
	defer cancelLong()
	_, _ = v.Await(short, isCertain)
	state, _ := v.Await(long, isSeen)
	if err := ctx.Err(); err != nil {
		return wire.Row{}, err
	}
	return state.Find(session)
}

// Find is View.Find with no waiting.
func (s State) Find(session string) (wire.Row, error) {
	row, err := wire.Find(s.Rows, session)
	if err == nil {
		return row, nil
	}
	advice := "see `miao ls`"
	for _, host := range s.Hosts {
		if host.State != wire.HostConnected && wire.CodeOf(err) == wire.CodeNotFound {
			advice = fmt.Sprintf("%s is not connected, so see `miao host ls`", host.Name)
		}
	}
	return row, fmt.Errorf("%w; %s", err, advice)
}
