package sessions

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"miao/dashboard/words"
	"miao/internal/wire"
)

// Continuing says how to go on from a session, or from a Conversation on Row.Host.
type Continuing struct {
	Row          wire.Row
	Conversation wire.Conversation
	How          wire.Continuation
	Name         string
	Worktree     bool
	// Dir, if set, replaces the directory that it had.
	Dir string
	// Attaching says that Attach will follow at once.
	Attaching bool
}

// Continue resumes, restarts or forks. progress may be nil.
func (d Desk) Continue(ctx context.Context, c Continuing, progress func(wire.Progress)) (wire.Row, error) {
	host, err := d.Host(ctx, c.Row.Host)
	if err != nil {
		return wire.Row{}, err
	}
	if c.Dir != "" {
		if c.Dir, err = dirOn(host, c.Dir); err != nil {
			return wire.Row{}, err
		}
	}
	start := d.startOn(host, c.Attaching)
	start.Agent, start.Dir, start.Name, start.Worktree = c.Conversation.Agent, c.Conversation.Dir, c.Name, c.Worktree
	start.Args = d.Config.AgentArgs[start.Agent]
	return d.Client.Continue(ctx, c.Row, wire.Continue{Start: start, How: c.How, Conversation: c.Conversation.ID, MoveTo: c.Dir}, progress)
}

// maxContinuing keeps a host from starting dozens of agents in the same second.
const maxContinuing = 4

// ContinueAll goes on from each of the rows. It returns those that started, and why others did not.
func (d Desk) ContinueAll(ctx context.Context, rows []wire.Row, how wire.Continuation) (started []wire.Row, failures []error) {
	started, failures = make([]wire.Row, len(rows)), make([]error, len(rows))
	var workers errgroup.Group
	workers.SetLimit(maxContinuing)
	for i, row := range rows {
		workers.Go(func() error {
			started[i], failures[i] = d.Continue(ctx, Continuing{Row: row, How: how}, nil)
			return nil
		})
	}
	_ = workers.Wait() // each failure is kept
	return slices.DeleteFunc(started, func(r wire.Row) bool { return r.ID == "" }), slices.DeleteFunc(failures, func(err error) bool { return err == nil })
}

// Conversations lists the newest past conversations on a host whose ids start with prefix.
func (d Desk) Conversations(ctx context.Context, name, prefix string) ([]wire.Conversation, error) {
	host, err := d.Host(ctx, name)
	if err != nil {
		return nil, err
	}
	search := wire.Search{Limit: d.Config.ResumeListLimit, Prefix: prefix, Env: environment(host)}
	if prefix != "" {
		search.Limit = max(search.Limit, 2) // which shows an ambiguity
	}
	return d.Client.Conversations(ctx, name, search)
}

// Conversation finds one by its id, or the start of it.
func (d Desk) Conversation(ctx context.Context, host, prefix string) (wire.Conversation, error) {
	found, err := d.Conversations(ctx, host, prefix)
	if i := slices.IndexFunc(found, func(c wire.Conversation) bool { return c.ID == prefix }); i >= 0 {
		return found[i], nil
	}
	switch {
	case err != nil:
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		err = fmt.Errorf("%s: resume: there is no session or conversation %q; `miao resume --host HOST` lists those on a host", host, prefix)
	default:
		err = fmt.Errorf("%s: resume: %q is ambiguous: it could be %s or %s", host, prefix, found[0].ID, found[1].ID)
	}
	return wire.Conversation{}, err
}

// Resumable joins a host's conversations with the rows: it leaves out those that
// are running, and puts the sessions that are lost or have exited first.
func Resumable(found []wire.Conversation, rows []wire.Row) []wire.Conversation {
	ended := []wire.Conversation{}
	for _, r := range rows {
		found = slices.DeleteFunc(found, func(c wire.Conversation) bool { return c.ID == r.ConversationID && c.Host == r.Host })
		if r.Status == wire.StatusLost || r.Status == wire.StatusExited && r.ConversationID != "" {
			ended = append(ended, wire.Conversation{
				ID: r.ConversationID, Session: r.ID, Host: r.Host, Agent: r.Agent, Dir: r.Dir, Title: words.Title(r), Updated: r.StatusSince,
			})
		}
	}
	return append(ended, found...)
}
