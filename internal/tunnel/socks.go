package tunnel

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
)

var errSOCKS = errors.New("not a SOCKS 4 or 5 request to connect, with no password")

// ReadSOCKS reads a client's request. It returns where the client wants to go,
// and the function that tells it whether that worked.
func ReadSOCKS(client io.ReadWriter) (target string, reply func(ok bool), err error) {
	r := &socksReader{from: client}
	var host string
	var port, granted, refused []byte
	switch head := r.read(2); head[0] {
	case 4:
		port, host = r.read(2), r.ip(4)
		if r.text(); head[1] != 1 {
			return "", nil, errSOCKS
		}
		if ip := net.ParseIP(host).To4(); ip[0]|ip[1]|ip[2] == 0 && ip[3] != 0 { // SOCKS 4a
			host = r.text()
		}
		granted, refused = []byte{0, 90, 7: 0}, []byte{0, 91, 7: 0}
	case 5:
		if host = r.request5(client, int(head[1])); host == "" {
			return "", nil, errSOCKS
		}
		port, granted, refused = r.read(2), []byte{5, 0, 0, 1, 9: 0}, []byte{5, 5, 0, 1, 9: 0}
	default:
		return "", nil, errSOCKS
	}
	reply = func(ok bool) { _, _ = client.Write(map[bool][]byte{true: granted, false: refused}[ok]) }
	return net.JoinHostPort(host, strconv.Itoa(int(binary.BigEndian.Uint16(port)))), reply, r.err
}

// socksReader reads zeros once it has failed, so that only the end needs a check.
type socksReader struct {
	from io.Reader
	err  error
}

func (r *socksReader) read(n int) []byte {
	buf := make([]byte, n)
	if r.err == nil {
		_, r.err = io.ReadFull(r.from, buf)
	}
	return buf
}

func (r *socksReader) ip(size int) string { return net.IP(r.read(size)).String() }

func (r *socksReader) text() string {
	var text []byte
	for b := r.read(1); b[0] != 0; b = r.read(1) {
		if text = append(text, b[0]); len(text) > 255 {
			r.err = errSOCKS
		}
	}
	return string(text)
}

func (r *socksReader) request5(client io.Writer, methods int) (host string) {
	if !slices.Contains(r.read(methods), 0) {
		_, _ = client.Write([]byte{5, 0xff})
		return ""
	}
	_, _ = client.Write([]byte{5, 0})
	switch request := r.read(4); {
	case request[1] != 1:
		_, _ = client.Write([]byte{5, 7, 0, 1, 9: 0})
	case request[3] == 1:
		return r.ip(4)
	case request[3] == 3:
		return string(r.read(int(r.read(1)[0])))
	case request[3] == 4:
		return r.ip(16)
	}
	return ""
}
