package link

import (
	"slices"
	"strings"
	"sync"
	"time"

	"miao/internal/proc"
	"miao/internal/quick"
	"miao/internal/wire"
	"miao/server/agent"
	"miao/server/launch"
)

// loginLife is how long a login's environment is reused, since a shell may take seconds to start.
const loginLife = time.Minute

type loginCache struct {
	mu    sync.Mutex
	env   proc.Env
	asked time.Time
}

// installed finds the agents in env, or else in a recent login's environment.
func (l *link) installed(env proc.Env) []agent.Installed {
	agents := agent.With(l.settings.current().Agents)
	if env != nil {
		return launch.Installed(agents, env, l.server)
	}
	l.login.mu.Lock()
	defer l.login.mu.Unlock()
	if time.Since(l.login.asked) > loginLife {
		l.login.env, l.login.asked = nil, time.Now()
	}
	found := launch.Installed(agents, l.login.env, l.server)
	l.login.env = found[0].Env
	return found
}

func (l *link) conversations(search wire.Search) ([]wire.Conversation, error) {
	agents := l.installed(search.Env)
	defer quick.BorrowThreads()()
	found := l.catalog.Conversations(agents, search)
	for _, a := range agents {
		if a.History == "" && a.List == nil {
			found = append(found, slices.DeleteFunc(l.store.Remembered(a.ID), func(c wire.Conversation) bool {
				return !strings.HasPrefix(c.ID, search.Prefix)
			})...)
		}
	}
	return wire.Newest(found, search.Limit), nil
}

func (l *link) hookFiles(request wire.Hooks) ([]wire.HookFile, error) {
	return agent.HookFiles(l.installed(request.Env)[0].Env, l.store.Agents(), request.Uninstall)
}
