package terminals

import (
	"context"
	"fmt"
	"strings"
	"unicode"
)

type iterm struct{ app }

const (
	itermList = `set found to ""
repeat with w in (get windows)
repeat with t in (get tabs of w)
repeat with s in (get sessions of t)
set found to found & (id of s) & linefeed
end repeat
end repeat
end repeat
return found`
	itermOpen = `set program to item 1 of argv
if (count of windows) is 0 then
set opened to (create window with default profile command program)
else
tell current window to set opened to (create tab with default profile command program)
end if
return id of current session of opened`
	// itermWith does something to the session s, which is in the tab t of the window w.
	itermWith = `set wanted to item 1 of argv
repeat with w in (get windows)
repeat with t in (get tabs of w)
repeat with s in (get sessions of t)
if (id of s) is wanted then
%s
return
end if
end repeat
end repeat
end repeat`
)

func (iterm) abilities() Abilities { return Abilities{} }

func (i iterm) list(ctx context.Context) ([]Window, error) { return i.listWith(ctx, itermList) }

func (i iterm) current(context.Context) (string, error) {
	_, id, _ := strings.Cut(i.env.Get("ITERM_SESSION_ID"), ":")
	return id, nil
}

func (i iterm) open(ctx context.Context, spec Spec, _ []Window) (string, error) {
	// iTerm2 splits the line and fills in variables by rules of its own, under which these cannot be quoted.
	for _, word := range spec.Argv {
		if word == "" || strings.ContainsAny(word, "\"\\$`") || strings.ContainsFunc(word, unicode.IsControl) {
			return "", fmt.Errorf("iTerm2 cannot pass %q to a program unchanged", word)
		}
	}
	return i.tell(ctx, itermOpen, `"`+strings.Join(spec.Argv, `" "`)+`"`)
}

func (i iterm) focus(ctx context.Context, w Window) error {
	_, err := i.tell(ctx, fmt.Sprintf(itermWith, "select s\nselect t\nselect w\nactivate"), w.ID)
	return err
}

func (i iterm) close(ctx context.Context, w Window) error {
	_, err := i.tell(ctx, fmt.Sprintf(itermWith, "close s"), w.ID)
	return err
}
