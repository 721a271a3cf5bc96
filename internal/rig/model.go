//go:build linux

package rig

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"

	"miao/internal/wire"
)

// What the mock model says of every conversation.
const (
	ModelTitle  = "Mock title"
	ModelTokens = 12_100
)

// Model is a mock of Anthropic's messages API and OpenAI's responses API. Each turn waits until the test
// gives its reply, so an agent is at work for as long as the test needs.
type Model struct {
	server  *httptest.Server
	replies chan reply

	mu     sync.Mutex
	images [][]byte
}

type object = map[string]any

// reply is text, a call of a tool, or a failure.
type reply struct {
	text, tool, input string
	fails             bool
}

// newModel refuses to serve an agent that runs as root with more than loopback.
func newModel(t testing.TB) *Model {
	interfaces, err := net.Interfaces()
	Must(t, err)
	if os.Getuid() == 0 && slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatal("as root, an agent may run only where there is nothing but loopback")
	}
	m := &Model{replies: make(chan reply, 16)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.serveMessages)
	mux.HandleFunc("POST /v1/responses", m.serveResponses)
	m.server = httptest.NewServer(mux)
	t.Cleanup(func() {
		close(m.replies)
		m.server.Close()
	})
	return m
}

// Say makes text the next reply.
func (m *Model) Say(text string) { m.replies <- reply{text: text} }

// Call makes the next reply a call of a tool.
func (m *Model) Call(tool string, input map[string]any) {
	m.replies <- reply{tool: tool, input: string(wire.JSON(input))}
}

// Fail makes the next reply an HTTP 400.
func (m *Model) Fail() { m.replies <- reply{fails: true} }

// Images returns every image that the model has been sent.
func (m *Model) Images() [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.images)
}

func (m *Model) keepImage(image []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(image) > 0 {
		m.images = append(m.images, image)
	}
}

// answer streams the events that the next reply makes. A request for a title needs no reply from the test.
func (m *Model) answer(w http.ResponseWriter, r *http.Request, isForTitle bool, events func(reply) []object) {
	next := reply{text: string(wire.JSON(object{"title": ModelTitle}))}
	if !isForTitle {
		select {
		case next = <-m.replies:
		case <-r.Context().Done():
			return
		}
	}
	if next.fails {
		http.Error(w, `{"error":{"type":"invalid_request_error","message":"mock failure"}}`, http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events(next) {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], wire.JSON(event))
	}
}
