package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"miao/internal/wire"
	"miao/transport/client"
)

// prompting is held while a question is on the terminal, which progress must not draw over.
var prompting sync.Mutex

func canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

func askOnTerminal(ctx context.Context, prompt wire.Prompt) wire.Answer {
	prompting.Lock()
	defer prompting.Unlock()
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return wire.Answer{Cancel: true}
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }()
	keyboard, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		return wire.Answer{Cancel: true}
	}
	defer keyboard.Close()
	defer context.AfterFunc(ctx, func() { keyboard.Cancel() })()

	question := "\r\x1b[K" + prompt.Host + ": "
	for i, line := range prompt.Lines {
		if question += line + " "; i < len(prompt.Lines)-1 {
			question += "\r\n"
		}
	}
	fmt.Fprint(os.Stderr, question)
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard, os.Stderr}, "")
	read := editor.ReadLine
	if prompt.Secret {
		read = func() (string, error) { return editor.ReadPassword("") }
	}
	text, err := read()
	if err != nil {
		fmt.Fprint(os.Stderr, "\r\n")
	}
	return wire.Answer{Text: text, Cancel: err != nil}
}

// answerFor puts a host's login questions on this terminal, if there is one, until stopAnswering.
func (a *app) answerFor(ctx context.Context, host string) {
	if a.stopAnswering(); a.desk.Ask == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.desk.Client.Answer(ctx, wire.Answering{Host: host}, a.desk.Ask)
	}()
	a.stopAnswering = func() {
		cancel()
		<-done
	}
}

// find is View.Find, after logging in where a login was waiting for someone to ask.
func (a *app) find(ctx context.Context, view *client.View, session string) (wire.Row, error) {
	row, err := view.Find(ctx, session)
	state, _ := view.State()
	for _, host := range state.Hosts {
		if wire.CodeOf(err) != wire.CodeNotFound || a.desk.Ask == nil || !host.NeedsAnswer && host.State != wire.HostConnecting {
			continue
		}
		a.answerFor(ctx, host.Name)
		if failed := a.desk.Client.Reach(ctx, host.Name); failed != nil {
			note("%v", failed)
		} else {
			row, err = view.Find(ctx, session)
		}
	}
	return row, err
}

// Askpass is what ssh runs to ask something: it prints the user's answer.
func Askpass(ctx context.Context, question string) int {
	c, err := client.New()
	var answer wire.Answer
	if err == nil {
		answer, err = c.Askpass(ctx, wire.Ask{Token: os.Getenv(wire.AskVar), Text: question, Hint: os.Getenv("SSH_ASKPASS_PROMPT")})
	}
	if err != nil {
		return exitFailure
	}
	fmt.Println(answer.Text)
	return 0
}
