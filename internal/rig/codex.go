//go:build linux

package rig

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"miao/internal/wire"
)

//go:embed codex-version
var codexVersion string

// InstallCodex is InstallClaude for the pinned Codex.
func (m *Machine) InstallCodex(trusted ...string) *Model {
	m.t.Helper()
	pinned, _ := filepath.Glob(filepath.Join(cached(m.t, "codex-"+codexVersion), "vendor/*/*/codex"))
	if len(pinned) != 1 {
		m.t.Fatalf("the pinned Codex has %d executables", len(pinned))
	}
	model := newModel(m.t)
	m.Install("codex", fmt.Sprintf("export MOCK_KEY=dummy\nexec '%s' \"$@\"", pinned[0]))
	config := fmt.Sprintf(`model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "%s/v1", wire_api = "responses", env_key = "MOCK_KEY" }
`, model.server.URL)
	for _, dir := range trusted {
		config += fmt.Sprintf("projects.%q.trust_level = \"trusted\"\n", dir)
	}
	WriteFile(m.t, m.Path(".codex/config.toml"), config)
	return model
}

func (m *Model) serveResponses(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Text  struct{ Format json.RawMessage }
		Input []struct {
			Content []struct {
				URL string `json:"image_url"`
			}
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // content may also be a plain string
	for _, item := range request.Input {
		for _, part := range item.Content {
			_, encoded, _ := strings.Cut(part.URL, ";base64,")
			image, _ := base64.StdEncoding.DecodeString(encoded)
			m.keepImage(image)
		}
	}
	m.answer(w, r, request.Text.Format != nil, func(next reply) []object {
		id := wire.NewID()
		item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": next.text}}}
		if next.tool != "" {
			item = object{"type": "function_call", "call_id": "call_" + id, "name": next.tool, "arguments": next.input}
		}
		return []object{
			{"type": "response.created", "response": object{"id": "resp_" + id}},
			{"type": "response.output_item.done", "item": item},
			{"type": "response.completed", "response": object{
				"id": "resp_" + id, "usage": object{"input_tokens": ModelTokens - 20, "output_tokens": 20, "total_tokens": ModelTokens},
			}},
		}
	})
}
