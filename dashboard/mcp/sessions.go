package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"miao/dashboard/sessions"
	"miao/dashboard/words"
	"miao/internal/plain"
	"miao/internal/proc"
	"miao/internal/wire"
	"miao/transport/client"
)

// defaultWait is under the minute after which Codex gives up on a tool.
const defaultWait, longestWait = 50, 3600

func (s *server) addSessionTools() {
	add(s, "list_sessions", reads, "List the sessions on all hosts, most urgent first.", s.listRows(func(wire.Status) bool { return true }))
	add(s, "inbox", reads, "List the sessions that need the user, with what each asks.", s.listRows(wire.Status.NeedsYou))
	add(s, "list_hosts", reads, "List the hosts, and whether each is connected.", s.listHosts)
	add(s, "peek", reads, "Read a session's screen, a line for each item.", s.peek)
	add(s, "wait", reads, "Wait until a session has one of some statuses, or the time is up.", s.wait)
	add(s, "start", drives, "Start an agent in a new session. A shell, a command or args need the user's mcp.allow_approve.", s.start)
	add(s, "send", drives, "Give a prompt to a session that is ready for one. It never answers a dialog. "+
		"Shells, busy agents, control keys and text that starts with !, / or $ need the user's mcp.allow_approve.", s.send)
	add(s, "signal", marks, "Set the status that a session shows, as to tell the user that you need them.", s.signal)
	add(s, "kill", destroys, "End a session and everything that it started.", s.kill)
}

type sessionInput struct {
	Session string `json:"session" jsonschema:"an id, a unique id prefix, a name, or HOST/NAME"`
}

func withView[T any](ctx context.Context, s *server, look func(*client.View) (T, error)) (none T, _ error) {
	view, err := s.desk().Client.Watch(ctx)
	if err != nil {
		return none, err
	}
	defer view.Close()
	return look(view)
}

func (s *server) find(ctx context.Context, session string) (wire.Row, error) {
	return withView(ctx, s, func(view *client.View) (wire.Row, error) { return view.Find(ctx, session) })
}

// after returns a session's row as a change has left it.
func (s *server) after(ctx context.Context, row wire.Row, err error) (wire.Row, error) {
	if err == nil {
		state, _ := s.desk().Client.Glance(ctx)
		if now, ok := state.Row(row.Ref()); ok {
			return now, nil
		}
	}
	return row, err
}

func (s *server) listRows(wanted func(wire.Status) bool) func(context.Context, paging) (page[wire.Row], error) {
	return func(ctx context.Context, at paging) (page[wire.Row], error) {
		return withView(ctx, s, func(view *client.View) (page[wire.Row], error) {
			state := view.Settled(ctx)
			var troubles []string
			for _, host := range state.Hosts {
				if host.State != wire.HostConnected && !host.Suspended {
					troubles = append(troubles, words.Trouble(host))
				}
			}
			return pageOf(slices.DeleteFunc(state.Rows, func(r wire.Row) bool { return !wanted(r.Status) }), at, troubles...), nil
		})
	}
}

// host leaves out how a host is reached, which is no business of an agent's.
type host struct {
	Name      string         `json:"name"`
	State     wire.HostState `json:"state"`
	Error     string         `json:"error,omitempty"`
	LatencyMS float64        `json:"latency_ms,omitempty"`
	Sessions  int            `json:"sessions"`
}

func (s *server) listHosts(ctx context.Context, at paging) (page[host], error) {
	return withView(ctx, s, func(view *client.View) (page[host], error) {
		var hosts []host
		for _, h := range view.Settled(ctx).Hosts {
			hosts = append(hosts, host{h.Name, h.State, h.Error, h.LatencyMS, h.Sessions})
		}
		return pageOf(hosts, at), nil
	})
}

type peekInput struct {
	sessionInput
	History uint `json:"history,omitempty" jsonschema:"how many lines from above the screen to put first"`
	paging
}

func (s *server) peek(ctx context.Context, in peekInput) (page[string], error) {
	var lines []string
	row, err := s.find(ctx, in.Session)
	if err == nil {
		err = s.desk().Client.Screens(ctx, row, wire.Peek{History: int(min(in.History, wire.MaxScrollback))}, func(screen wire.Screen) {
			for _, line := range slices.Concat(screen.History, screen.Lines) {
				lines = append(lines, plain.Line(plain.Clip(line, pieceBytes)))
			}
		})
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return pageOf(lines, in.paging), err
}

type waitInput struct {
	sessionInput
	Status  []wire.Status `json:"status,omitempty" jsonschema:"any of approval, decision, review, error, lost, done, starting, working, compacting, task, server, idle, exited; by default any that is not busy"`
	Timeout uint          `json:"timeout_secs,omitempty" jsonschema:"50 by default, and at most 3600"`
}

type waited struct {
	Reached bool     `json:"reached" jsonschema:"false if the time ran out, or the session ended first"`
	Session wire.Row `json:"session"`
}

func (s *server) wait(ctx context.Context, in waitInput) (waited, error) {
	if i := slices.IndexFunc(in.Status, func(status wire.Status) bool { return status.Rank() < 0 }); i >= 0 {
		return waited{}, fmt.Errorf("there is no status %q; choose from %v", in.Status[i], wire.Statuses)
	}
	return withView(ctx, s, func(view *client.View) (w waited, err error) {
		if w.Session, err = view.Find(ctx, in.Session); err != nil {
			return w, err
		}
		limited, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(in.Timeout, defaultWait), longestWait))*time.Second)
		defer cancel()
		_, _ = view.Await(limited, func(state client.State) bool {
			if now, present := state.Row(w.Session.Ref()); present {
				w.Session = now
			} else {
				w.Session.Status = wire.StatusExited
			}
			status := w.Session.Status
			w.Reached = slices.Contains(in.Status, status) || len(in.Status) == 0 && !status.Busy()
			return w.Reached || status == wire.StatusExited || status == wire.StatusLost
		})
		return w, ctx.Err()
	})
}

type startInput struct {
	Agent    string   `json:"agent,omitempty" jsonschema:"such as claude or codex; by default the user's default agent"`
	Prompt   string   `json:"prompt,omitempty" jsonschema:"the agent's first prompt"`
	Host     string   `json:"host,omitempty"`
	Dir      string   `json:"dir,omitempty" jsonschema:"by default this server's directory on local, and the home elsewhere"`
	Name     string   `json:"name,omitempty"`
	Worktree bool     `json:"worktree,omitempty" jsonschema:"work in a new git worktree of the directory's repository"`
	Args     []string `json:"args,omitempty" jsonschema:"the agent's arguments or, with no agent, a command to run"`
}

func (s *server) start(ctx context.Context, in startInput) (wire.Row, error) {
	desk := s.desk()
	if in.Agent = strings.ToLower(in.Agent); len(in.Args) == 0 {
		in.Agent = cmp.Or(in.Agent, desk.DefaultAgent())
	}
	if err := checkStart(in); err != nil && !desk.Config.MCPApprove {
		return wire.Row{}, err
	}
	row, _, err := desk.Start(ctx, sessions.Request{
		Host: in.Host, Agent: in.Agent, Name: in.Name, Dir: in.Dir, Prompt: in.Prompt, Args: in.Args, Worktree: in.Worktree,
	}, nil)
	return row, err
}

type sendInput struct {
	sessionInput
	Text    string `json:"text"`
	NoEnter bool   `json:"no_enter,omitempty" jsonschema:"do not press Enter after it"`
}

// touch runs act on a session that shows no dialog, while no other call can change its status.
func (s *server) touch(ctx context.Context, session, step string, act func(wire.Row, wire.Explanation) error) (wire.Row, error) {
	s.typing.Lock()
	defer s.typing.Unlock()
	row, err := s.find(ctx, session)
	if err != nil {
		return row, err
	}
	now, err := s.desk().Client.Explain(ctx, row)
	if err == nil {
		err = client.At(row.Host, step+" "+row.Label(), checkNoDialog(now))
	}
	if err == nil {
		err = act(row, now)
	}
	return s.after(ctx, row, err)
}

func (s *server) send(ctx context.Context, in sendInput) (wire.Row, error) {
	return s.touch(ctx, in.Session, "send to", func(row wire.Row, now wire.Explanation) error {
		if err := checkSend(row, now, s.signalled[row.Ref()], in); err != nil && !s.desk().Config.MCPApprove {
			return client.At(row.Host, "send to "+row.Label(), err)
		}
		return s.desk().Client.Send(ctx, row, wire.Send{Text: in.Text, Enter: !in.NoEnter})
	})
}

type signalInput struct {
	Session string      `json:"session,omitempty" jsonschema:"by default the session that you run in"`
	Status  wire.Status `json:"status" jsonschema:"such as working, idle, done, review, decision or error"`
	Message string      `json:"message,omitempty"`
}

func (s *server) signal(ctx context.Context, in signalInput) (wire.Row, error) {
	if in.Session = cmp.Or(in.Session, os.Getenv(proc.SessionVar)); in.Session == "" {
		return wire.Row{}, errors.New("this server cannot tell which session you run in; name one")
	}
	return s.touch(ctx, in.Session, "signal", func(row wire.Row, _ wire.Explanation) error {
		s.signalled[row.Ref()] = true
		return s.desk().Client.Signal(ctx, row, wire.Signal{Status: in.Status, Message: in.Message})
	})
}

func (s *server) kill(ctx context.Context, in sessionInput) (wire.Ref, error) {
	row, err := s.find(ctx, in.Session)
	if err == nil {
		err = s.desk().Client.Kill(ctx, row)
	}
	return row.Ref(), err
}

type approveInput struct {
	sessionInput
	Request string `json:"request" jsonschema:"request.id of its row; nothing is sent if the request has changed"`
	Deny    bool   `json:"deny,omitempty"`
	Option  int    `json:"option,omitempty" jsonschema:"for a decision, the option to choose, from 1"`
}

func (s *server) addApprove(name string) {
	add(s, name, drives, "Approve or deny, once, what a session asks to do, or answer its question.", func(ctx context.Context, in approveInput) (wire.Row, error) {
		row, err := s.find(ctx, in.Session)
		if err == nil {
			err = s.desk().Client.Reply(ctx, row, wire.Reply{Request: in.Request, Deny: in.Deny, Option: in.Option})
		}
		return s.after(ctx, row, err)
	})
}
