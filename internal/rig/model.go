//go:build linux

package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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

// Model is a mock of Anthropic's messages API. Each turn waits until the test
// gives its reply, so an agent is at work for as long as the test needs.
type Model struct {
	server  *httptest.Server
	replies chan block

	mu     sync.Mutex
	images [][]byte
	calls  int
}

type object = map[string]any

// block is one content block, as the two events that stream it.
type block struct {
	start, delta object
	stopReason   string
}

func text(s string) block {
	return block{object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s}, "end_turn"}
}

func newModel(t testing.TB) *Model {
	m := &Model{replies: make(chan block, 16)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.serve)
	m.server = httptest.NewServer(mux)
	t.Cleanup(func() {
		close(m.replies)
		m.server.Close()
	})
	return m
}

// Say makes text the next reply.
func (m *Model) Say(s string) { m.replies <- text(s) }

// Call makes the next reply a call of a tool.
func (m *Model) Call(tool string, input map[string]any) {
	m.calls++
	m.replies <- block{
		object{"type": "tool_use", "id": fmt.Sprintf("toolu_%d", m.calls), "name": tool, "input": object{}},
		object{"type": "input_json_delta", "partial_json": string(wire.JSON(input))}, "tool_use",
	}
}

// Images returns every image that the model has been sent.
func (m *Model) Images() [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.images)
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Content []struct{ Source struct{ Data []byte } }
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // content may also be a plain string
	m.mu.Lock()
	for _, message := range request.Messages {
		for _, part := range message.Content {
			if len(part.Source.Data) > 0 {
				m.images = append(m.images, part.Source.Data)
			}
		}
	}
	m.mu.Unlock()
	// A request with no tools is for the title.
	reply := text(string(wire.JSON(object{"title": ModelTitle})))
	if len(request.Tools) > 0 {
		select {
		case reply = <-m.replies:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + wire.NewID(), "type": "message", "role": "assistant", "model": request.Model, "content": []any{},
			"usage": object{"input_tokens": 100, "cache_read_input_tokens": ModelTokens - 100, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": reply.start},
		{"type": "content_block_delta", "index": 0, "delta": reply.delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reply.stopReason}, "usage": object{"output_tokens": 20}},
		{"type": "message_stop"},
	} {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], wire.JSON(event))
	}
}
