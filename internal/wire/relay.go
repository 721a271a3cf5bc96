package wire

// Relay passes a stream that was opened with open on to far, unchanged, until
// either side ends, and closes both. It shows onInput each stamped frame on its
// way to far; an error from it drops the frame and ends the stream.
func Relay(near, far *Conn, open Open, onInput func(Frame) error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		finish(near, copyFrames(near, far, nil))
		far.Close()
	}()
	// If far has hung up, what it sent before must still reach near.
	_ = far.Write(TypeOpen, open.raw)
	err := copyFrames(discardErrors{far}, near, onInput)
	finish(near, err)
	far.Close()
	<-done
}

func finish(c *Conn, err error) {
	if CodeOf(err) != "" {
		c.Fail(err)
	}
	c.Close()
}

type runWriter interface{ WriteRun([]byte) error }

type discardErrors struct{ *Conn }

func (d discardErrors) WriteRun(run []byte) error {
	_ = d.Conn.WriteRun(run)
	return nil
}

func copyFrames(dst runWriter, src *Conn, onInput func(Frame) error) error {
	for {
		run, err := src.readRun()
		if err != nil {
			return err
		}
		if onInput != nil {
			for f := range frames(run) {
				if !f.Type.Stamped() {
					continue
				}
				if err := onInput(f); err != nil {
					return err
				}
			}
		}
		if err := dst.WriteRun(run); err != nil {
			return err
		}
	}
}
