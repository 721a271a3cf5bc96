package agent

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"miao/internal/wire"
)

func TestTheManualSaysWhatEachAgentCanDo(t *testing.T) {
	manual := read(t, "../../docs/agents.md")
	word := map[bool]string{true: "yes", false: "no"}
	for _, a := range BuiltIn {
		cells := "|"
		for _, skill := range []wire.Skill{
			wire.SkillResume, wire.SkillFork, wire.SkillApprove, wire.SkillAnswer, wire.SkillModel, wire.SkillContext, wire.SkillPrompt,
		} {
			cells += fmt.Sprintf(" %s |", word[!slices.Contains(a.Lacks(), skill)])
		}
		cells += fmt.Sprintf(" %s | %s |", word[a.History != "" || a.List != nil], map[bool]string{true: "shim", false: "path"}[a.AsksClipboard])
		if !regexp.MustCompile("(?m)^\\| `" + a.ID + "` \\|[^|]+" + regexp.QuoteMeta(cells) + "$").Match(manual) {
			t.Errorf("the row of %s in docs/agents.md should end in %s", a.ID, cells)
		}
	}
}
