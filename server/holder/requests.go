package holder

import (
	"time"

	"miao/internal/wire"
	"miao/server/agent"
)

const (
	// startPatience is how long a send waits for an agent's prompt to appear.
	startPatience = 30 * time.Second
	// submitPatience is how long a send waits for the turn that it should start,
	// so that a wait which follows does not see the status from before.
	submitPatience = time.Second
	// previewEvery paces a screen that is being followed.
	previewEvery = 50 * time.Millisecond
)

func (h *holder) newService() wire.Service {
	return wire.Service{
		Options: []string{wire.FeatureReadOnly},
		Handlers: map[wire.Kind]wire.Handler{
			wire.KindRows:    func(c *wire.Conn, open wire.Open) error { return h.row.feed.Serve(c, open) },
			wire.KindAttach:  func(c *wire.Conn, open wire.Open) error { return h.session.Attach(c, open) },
			wire.KindImage:   func(c *wire.Conn, open wire.Open) error { return h.session.ReceiveImage(c, open) },
			wire.KindScreen:  h.serveScreen,
			wire.KindSend:    wire.Request(h.send),
			wire.KindRename:  wire.Request(h.rename),
			wire.KindKill:    wire.Request(h.kill),
			wire.KindDismiss: wire.Request(h.dismiss),
			wire.KindHook:    wire.Request(h.hook),
		},
	}
}

func (h *holder) serveScreen(conn *wire.Conn, open wire.Open) error {
	var peek wire.Peek
	if err := open.DecodeParams(&peek); err != nil {
		return err
	}
	acked, hungUp := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(hungUp)
		for _, err := conn.Expect(wire.TypeCredit); err == nil; _, err = conn.Expect(wire.TypeCredit) {
			select {
			case acked <- struct{}{}:
			default:
			}
		}
	}()
	defer func() {
		conn.Close()
		<-hungUp
	}()
	for {
		screen, changed := h.session.Screen(peek)
		if err := conn.WriteValue(screen); err != nil || !peek.Follow {
			return err
		}
		paced := time.After(previewEvery)
		for _, ready := range []<-chan struct{}{acked, changed} {
			select {
			case <-ready:
			case <-hungUp:
				return nil
			}
		}
		<-paced
	}
}

func (h *holder) send(send wire.Send) (wire.Changed, error) {
	if len(send.Text) > wire.MaxText {
		return wire.Changed{}, wire.Errorf(wire.CodeTooLarge, "the text is over the limit of %d MB", wire.MaxText>>20)
	}
	h.typing.Lock()
	defer h.typing.Unlock()
	if status := h.awaitStatusOtherThan(wire.StatusStarting, startPatience); !send.Force && status == wire.StatusStarting {
		return wire.Changed{}, wire.Errorf(wire.CodeDenied, "it is still starting, so nothing was typed; look with `miao peek`, or use --force")
	} else if !send.Force && status.Asking() {
		return wire.Changed{}, wire.Errorf(wire.CodeDenied, "it is waiting for %s, which typing would answer, so nothing was typed; attach to it, or use --force", status)
	}
	h.row.Seen()
	if err := h.session.Type(send.Text); err != nil {
		return wire.Changed{}, err
	}
	if send.Enter {
		if err := h.submit(send); err != nil {
			return wire.Changed{}, err
		}
	}
	return h.row.update(func(*wire.Row) {}), nil
}

func (h *holder) submit(send wire.Send) error {
	if h.adapter == nil {
		return h.session.Type("\r")
	}
	if send.Text != "" {
		h.session.AwaitRead(submitPatience)
		time.Sleep(h.adapter.SubmitDelay)
	}
	row, _ := h.row.current()
	if row.Status.Asking() && !send.Force {
		return wire.Errorf(wire.CodeDenied, "a dialog opened after the text was typed, so Enter was not pressed; attach to it")
	}
	err := h.session.Type("\r")
	if !row.Status.Busy() {
		h.awaitStatusOtherThan(row.Status, submitPatience)
	}
	return err
}

func (h *holder) awaitStatusOtherThan(status wire.Status, patience time.Duration) wire.Status {
	expired := time.After(patience)
	for {
		row, changed := h.row.current()
		if row.Status != status {
			return row.Status
		}
		select {
		case <-changed:
		case <-expired:
			return status
		}
	}
}

func (h *holder) rename(rename wire.Rename) (wire.Changed, error) {
	if err := wire.CheckName(rename.Name); err != nil {
		return wire.Changed{}, err
	}
	return h.row.update(func(r *wire.Row) { r.Name = rename.Name }), nil
}

func (h *holder) kill(wire.None) (wire.None, error) {
	if err := h.session.Kill(); err != nil {
		return wire.None{}, err
	}
	return wire.None{}, h.forget()
}

// dismiss drops an exited session and, unlike kill, leaves alone what it put in the background.
func (h *holder) dismiss(wire.None) (wire.None, error) {
	if row, _ := h.row.current(); row.ExitCode == nil {
		return wire.None{}, wire.Errorf(wire.CodeDenied, "its program is still running")
	}
	return wire.None{}, h.forget()
}

func (h *holder) hook(event agent.Event) (wire.Changed, error) {
	defer h.row.Output() // the transcript has probably grown
	return h.row.learn(event), nil
}
