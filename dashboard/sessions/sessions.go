// Package sessions starts and opens sessions for the user in front of this
// terminal. It is what the commands and the dashboard have in common.
package sessions

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"miao/dashboard/attach"
	"miao/internal/config"
	"miao/internal/wire"
	"miao/transport/client"
)

// Desk is the user's hub, settings and terminal.
type Desk struct {
	Client  *client.Client
	Config  config.Config
	In, Out *os.File
	// Ask is nil if there is nobody to ask.
	Ask client.Ask
}

// Request says what to start. With no Agent, Args is a command.
type Request struct {
	Host, Agent, Name, Dir, Prompt string
	Args                           []string
	Worktree                       bool
	// Attaching says that Attach will follow at once.
	Attaching bool
}

// Start makes a session, and returns with it anything that the user should know. progress may be nil.
func (d Desk) Start(ctx context.Context, r Request, progress func(wire.Progress)) (row wire.Row, note string, err error) {
	host, err := d.Host(ctx, cmp.Or(r.Host, d.DefaultHost()))
	if err != nil {
		return row, "", err
	}
	start := d.startOn(host, r.Attaching)
	start.Name, start.Agent, start.Prompt, start.Worktree = r.Name, r.Agent, r.Prompt, r.Worktree
	start.Args = slices.Concat(d.Config.AgentArgs[r.Agent], r.Args)
	if start.Dir, err = dirOn(host, r.Dir); err != nil {
		return row, "", err
	}
	if note, err = d.offerTerminfo(ctx, host, start.Terminal.Env["TERM"]); err == nil {
		row, err = d.Client.Start(ctx, host.Name, start, progress)
	}
	return row, note, err
}

// dirOn starts a relative directory at the current one, on a host that has that.
func dirOn(host wire.Host, dir string) (string, error) {
	if !host.Can(wire.SharesFiles) || dir == "~" || strings.HasPrefix(dir, "~/") {
		return dir, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("find the current directory: %w; choose one with --dir", err)
	}
	return dir, nil
}

// startOn has what only this side knows of any start.
func (d Desk) startOn(host wire.Host, attaching bool) wire.Start {
	start := wire.Start{Env: environment(host), Scrollback: &d.Config.ScrollbackLines, Terminal: d.recallTerminal(), AwaitWindow: attaching}
	start.Shims = !host.Can(wire.SharesClipboard)
	if attaching {
		start.Size = attach.Size(d.Out)
	}
	return start
}

// environment is nil, for a login's, on a host that cannot take the caller's.
func environment(host wire.Host) []string {
	if host.Can(wire.SharesEnvironment) {
		return os.Environ()
	}
	return nil
}

// Host returns a host as the hub has it now.
func (d Desk) Host(ctx context.Context, name string) (wire.Host, error) {
	view, err := d.Client.Watch(ctx)
	if err != nil {
		return wire.Host{}, err
	}
	defer view.Close()
	state, _ := view.State()
	if host, ok := state.Host(name); ok {
		return host, nil
	}
	// The hub knows why it has no such host.
	return wire.Host{}, cmp.Or(d.Client.Reach(ctx, name), fmt.Errorf("%s: it was added just now; try again", name))
}

// Attach shows a session in this terminal. options need not name it.
func (d Desk) Attach(ctx context.Context, row wire.Row, options attach.Options) (attach.Result, error) {
	options.Session, options.Dial, options.DetachKey = row.Ref(), d.Client.Dial, d.Config.DetachKey
	options.Consent = func(ctx context.Context) wire.Clipboard { return d.consent(ctx, row.Host) }
	options.Attend = func(ctx context.Context, window *attach.Presence) { d.attend(ctx, row, window) }
	options.Answer = func(ctx context.Context, ask client.Ask) {
		d.Client.Answer(ctx, wire.Answering{Host: row.Host, Standing: true}, ask)
	}
	result, err := attach.Run(ctx, d.In, d.Out, options)
	d.rememberTerminal(result.Terminal)
	if result.IsCleanEnd() {
		_ = d.Client.Dismiss(ctx, row) // at worst the row stays
	}
	return result, client.At(row.Host, "attach to "+row.Label(), err)
}

// consent looks the setting up each time, so that a change applies to open windows.
func (d Desk) consent(ctx context.Context, name string) wire.Clipboard {
	host, err := d.Host(ctx, name)
	if err != nil || host.Can(wire.SharesClipboard) {
		return ""
	}
	return cmp.Or(host.Clipboard, wire.ClipboardOff)
}
