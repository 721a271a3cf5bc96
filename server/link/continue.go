package link

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/kballard/go-shellquote"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/sock"
	"miao/internal/stored"
	"miao/internal/wire"
	"miao/pool"
	"miao/server/agent"
	"miao/server/launch"
	"miao/server/state"
)

const (
	// endPatience covers a kill's grace, and the holder's farewell to its windows.
	endPatience = 20 * time.Second
	endPoll     = 10 * time.Millisecond
)

// goOn resumes, restarts or forks.
func (l *link) goOn(c wire.Continue) (wire.Ref, error) {
	if c.Session != "" && !wire.ValidID(c.Session) {
		return wire.Ref{}, wire.Errorf(wire.CodeInvalid, "%q is not a session id", c.Session)
	}
	lock := flock.New(l.store.ContinueLock(c.Session+"+"+c.Conversation), flock.SetPermissions(0o600))
	if err := errors.Join(sock.PrepareDir(lock.Path()), lock.Lock()); err != nil {
		return wire.Ref{}, err
	}
	defer lock.Close()
	record, err := l.origin(c)
	if err != nil {
		return wire.Ref{}, err
	}
	request, err := l.request(c, record)
	if err != nil {
		return wire.Ref{}, err
	}
	plan, err := l.plan(request)
	switch {
	case err != nil:
	case c.How == wire.Fork:
		err = l.fork(plan)
	case c.Session == "":
		err = l.spawn(plan)
	default:
		err = l.replace(record, plan)
	}
	return wire.Ref{ID: plan.ID}, err
}

func isRunning(r state.Record) bool {
	return r.Row.ExitCode == nil && proc.HasRole(r.HolderPID, proc.HolderRole(r.Row.ID))
}

// origin returns the record to go on from.
func (l *link) origin(c wire.Continue) (record state.Record, err error) {
	if c.Session == "" {
		if record, err = l.store.Recall(c.Agent, c.Conversation); stored.IsNewer(err) {
			return record, err
		} else if err != nil { // it is from outside miao
			record = state.Record{Args: c.Args}
		}
		record.GoOn, record.Conversation, record.Row.Agent = wire.Resume, c.Conversation, c.Agent
		record.Dir, record.Row.Name = cmp.Or(record.Dir, c.Dir), c.Name
	} else if record, err = l.store.Load(c.Session); errors.Is(err, os.ErrNotExist) {
		return record, wire.Errorf(wire.CodeNotFound, "session %s no longer exists", c.Session)
	} else if err != nil {
		return record, err
	}
	if c.How != wire.Resume {
		return record, nil
	}
	for _, id := range l.store.IDs() {
		other, err := l.store.Load(id)
		isSame := id == c.Session || record.GoOn == wire.Resume && record.Conversation != "" && other.GoOn == wire.Resume && other.Conversation == record.Conversation
		if err == nil && isSame && isRunning(other) {
			return record, wire.Errorf(wire.CodeDenied, "it is running, in session %s; use `miao attach %[1]s` or `miao restart %[1]s`", id)
		}
	}
	return record, nil
}

func (l *link) request(c wire.Continue, record state.Record) (launch.Request, error) {
	row := record.Row
	r := launch.Request{Start: c.Start}
	r.Agent, r.Dir, r.Args, r.Prompt = row.Agent, record.Dir, record.Args, ""
	if c.How != wire.Fork {
		r.ID, r.Name, r.Pinned = cmp.Or(c.Session, c.ID), row.Name, row.Pinned && c.Session != ""
	}
	adapter := agent.With(l.settings.current().Agents).Find(row.Agent)
	switch {
	case c.How == wire.Fork && (adapter == nil || slices.Contains(adapter.Lacks(), wire.SkillFork)):
		return r, wire.Errorf(wire.CodeUnsupported, "%s cannot fork a conversation", cmp.Or(row.Agent, "a command"))
	case c.How == wire.Fork && record.GoOn == "":
		return r, wire.Errorf(wire.CodeInvalid, "it has no conversation yet; start another with `miao new`")
	case row.Agent == "":
		words, _ := shellquote.Split(row.Command)
		r.Args = append([]string{cmp.Or(record.Program, append(words, "")[0])}, record.Args...)
	case row.Agent == wire.Shell:
		if _, err := os.Stat(paths.Expand(row.Dir, os.Getenv("HOME"))); err == nil {
			r.Dir = row.Dir
		}
	case adapter != nil && record.GoOn != "" && !slices.Contains(adapter.Lacks(), wire.SkillResume):
		r.Opening = agent.Opening{How: record.GoOn, Conversation: record.Conversation}
	}
	r.Dir = cmp.Or(c.MoveTo, r.Dir)
	if adapter != nil {
		r.Args = adapter.Lasting(r.Args, r.Opening.How != "" || c.MoveTo != "")
	}
	if c.How == wire.Fork {
		r.Opening.How = wire.Fork
	} else if r.Opening.How == wire.Resume {
		r.Known = agent.Facts{
			Conversation: record.Conversation, Stored: true, Transcript: record.Transcript,
			Model: row.Model, ContextTokens: row.ContextTokens, LastPrompt: row.LastPrompt, AutoTitle: row.Title,
		}
	}
	return r, nil
}

// fork first has the agent copy the conversation, if it cannot do so while starting.
func (l *link) fork(plan launch.Plan) error {
	adapter := agent.With(plan.Settings.Agents).Find(plan.Agent)
	if adapter.Copy != nil {
		path, args := plan.Command(adapter.CopyArguments(plan.Opening.Conversation))
		output, err := plan.Run(path, args[1:]...)
		id := regexp.MustCompile(adapter.CopyID).FindStringSubmatch(output)
		if id == nil {
			plan.Abandon()
			return wire.Errorf(wire.CodeFailed, "%s made no copy of the conversation: %v", adapter.ID, cmp.Or(err, errors.New(output)))
		}
		plan.Opening, plan.Known = agent.Opening{How: wire.Resume, Conversation: id[1]}, agent.Facts{Conversation: id[1], Stored: true}
	}
	return l.spawn(plan)
}

// replace starts a new holder under a session's id. If that fails, the session is lost and can be resumed again.
func (l *link) replace(old state.Record, plan launch.Plan) error {
	id := old.Row.ID
	// A link that is cut now must still start the new holder, or the session would be gone.
	err := ask(context.WithoutCancel(l.ctx), l.store, id, wire.KindKill, wire.None{}, endPatience)
	if wire.CodeOf(err) == wire.CodeLost {
		err = errors.Join(pool.Sweep(id, 0), os.RemoveAll(l.store.HolderSocket(id)))
	}
	if err != nil {
		return err
	}
	// Its listener removes the socket on closing, whoever has that by then.
	for deadline := time.Now().Add(endPatience); proc.HasRole(old.HolderPID, proc.HolderRole(id)) && time.Now().Before(deadline); {
		time.Sleep(endPoll)
	}
	if err = l.spawn(plan); err != nil {
		_ = l.store.Save(old)
		l.roster.Rescan()
	}
	return err
}
