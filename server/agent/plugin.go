package agent

import (
	_ "embed"
	"strings"
)

//go:embed plugins/send.js
var sendScript string

// plugin is a JavaScript module in which send calls the agent's hook.
func plugin(id, script string) []byte {
	return []byte(strings.ReplaceAll(sendScript, "AGENT_ID", id) + "\n" + script)
}
