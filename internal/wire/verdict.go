package wire

import "io"

// WriteVerdict is how a new hub or holder tells whoever started it that it is
// up, or why not. It goes on even if nobody is listening any more.
func WriteVerdict(w io.Writer, err error) {
	frame := Append(nil, TypeAccept, JSON(Accept{}))
	if err != nil {
		frame = AppendError(nil, err)
	}
	_, _ = w.Write(frame)
}

// ReadVerdict returns the error that was given to WriteVerdict.
func ReadVerdict(stream io.ReadWriteCloser) error {
	_, err := NewConn(stream).ReadAccept()
	return err
}
