package pool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"miao/internal/wire"
)

// maxHeldPastes bounds the pastes that wait behind one upload.
const maxHeldPastes = 32

var imageExtensions = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp",
}

// fetch is an image on its way, and the input that must not overtake it.
type fetch struct {
	paste   wire.Paste
	started bool
	expiry  *time.Timer
	held    []heldInput
	pastes  int
}

type heldInput struct {
	data    []byte
	inPaste bool
	paste   *wire.Paste
}

func (f *fetch) hold(input heldInput) {
	input.data = bytes.Clone(input.data)
	f.held = append(f.held, input)
}

func (s *Session) pasteLocked(w *window, paste wire.Paste, keyIsTaken bool) error {
	if _, known := imageExtensions[paste.MIME]; keyIsTaken || !known || w.readOnly {
		w.outbox.send(wire.TypeDecline, wire.Grant{Grant: paste.Grant})
		return s.inputLocked(w, wire.InputTyped, paste.Key)
	}
	s.chooseLocked(w)
	s.events.Typed(paste.Key)
	if w.fetch != nil && w.fetch.pastes >= maxHeldPastes {
		return wire.Errorf(wire.CodeTooLarge, "more than %d images are waiting to be pasted", maxHeldPastes)
	}
	s.fetchLocked(w, paste)
	return nil
}

func (s *Session) fetchLocked(w *window, paste wire.Paste) {
	if w.fetch != nil {
		w.fetch.pastes++
		w.fetch.hold(heldInput{paste: &paste})
		return
	}
	f := &fetch{paste: paste}
	f.expiry = time.AfterFunc(wire.GrantLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !f.started {
			s.endFetchLocked(w, f, "", errors.New("it did not arrive in time"))
		}
	})
	w.fetch = f
	w.outbox.send(wire.TypeFetch, wire.Grant{Grant: paste.Grant})
}

func (s *Session) endFetchLocked(w *window, f *fetch, path string, err error) {
	if w.fetch != f {
		return // the window left, and its input with it
	}
	w.fetch = nil
	f.expiry.Stop()
	if err != nil {
		w.outbox.send(wire.TypeNotice, wire.Notice{Message: "the image was not pasted: " + err.Error()})
	} else {
		s.keyboard.press(s.asPasteLocked(path), nil)
	}
	for _, input := range f.held {
		switch {
		case input.paste != nil:
			s.fetchLocked(w, *input.paste)
		case w.fetch != nil:
			w.fetch.hold(input)
		default:
			s.pressLocked(w, input.data, input.inPaste)
		}
	}
}

// ReceiveImage serves an image stream: it stores the image that a window was
// asked for, and pastes its path.
func (s *Session) ReceiveImage(conn *wire.Conn, open wire.Open) error {
	var grant wire.Grant
	if err := open.DecodeParams(&grant); err != nil {
		return err
	}
	w, f := s.claimFetch(grant.Grant)
	if f == nil {
		return wire.Errorf(wire.CodeNotFound, "no paste is waiting for this image")
	}
	path, err := s.storeImage(conn, imageExtensions[f.paste.MIME])
	s.mu.Lock()
	s.endFetchLocked(w, f, path, err)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return conn.WriteValue(wire.None{})
}

func (s *Session) claimFetch(grant string) (*window, *fetch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.windows, func(w *window) bool {
		return w.fetch != nil && !w.fetch.started && w.fetch.paste.Grant == grant
	})
	if i < 0 {
		return nil, nil
	}
	w := s.windows[i]
	w.fetch.started = true
	return w, w.fetch
}

func (s *Session) storeImage(conn *wire.Conn, extension string) (string, error) {
	if err := os.MkdirAll(s.spec.ImageDir, 0o700); err != nil {
		return "", fmt.Errorf("save it on the host: %w", err)
	}
	file, err := os.CreateTemp(s.spec.ImageDir, "paste-*"+extension)
	if err != nil {
		return "", fmt.Errorf("save it on the host: %w", err)
	}
	if err := errors.Join(conn.ReadBlob(file, wire.MaxImage), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", fmt.Errorf("save it on the host: %w", err)
	}
	return file.Name(), nil
}
